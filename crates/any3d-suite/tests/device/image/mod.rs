//! Images, RGB-D frames and laser scans, against plain float64.

mod depth;
mod files;
mod filters;
mod laser;
mod pixels;
mod projection;

use any3d::Device;
use any3d::image::{Image, Sample};
use any3d_suite::devices;
use fastrand::Rng;

/// An image on the host.
#[derive(Clone)]
struct Plain {
    shape: [usize; 3],
    values: Vec<f64>,
}

impl Plain {
    /// From each sample's column, row and channel.
    fn new(shape: [usize; 3], mut value: impl FnMut(i32, i32, usize) -> f64) -> Self {
        let [width, height, channels] = shape;
        let sample =
            |at| value((at / channels % width) as i32, (at / channels / width) as i32, at % channels);
        Self { shape, values: (0..width * height * channels).map(sample).collect() }
    }

    /// Values from 0 to 1 that float32 holds.
    fn random(shape: [usize; 3]) -> Self {
        let mut rng = Rng::with_seed(7);
        Self::new(shape, |_, _, _| rng.f32().into())
    }

    fn map(&self, change: impl Fn(f64) -> f64) -> Self {
        Self { shape: self.shape, values: self.values.iter().map(|&value| change(value)).collect() }
    }

    /// The outermost pixels repeat.
    fn at(&self, x: i32, y: i32, channel: usize) -> f64 {
        let [width, height, channels] = self.shape;
        let [x, y] = [(x, width), (y, height)].map(|(at, len)| at.clamp(0, len as i32 - 1) as usize);
        self.values[(y * width + x) * channels + channel]
    }

    fn upload_as<T: Sample>(&self, device: &Device, narrow: impl Fn(f64) -> T) -> Image<T> {
        let [width, height, channels] = self.shape;
        let samples = Vec::from_iter(self.values.iter().map(|&value| narrow(value)));
        Image::upload(device, &samples, width, height, channels).unwrap()
    }

    fn upload(&self, device: &Device) -> Image<f32> {
        self.upload_as(device, |value| value as f32)
    }

    /// Checks that the work gives this image on every device.
    #[track_caller]
    fn is_given_by<T: Sample>(
        &self,
        tolerance: f64,
        work: impl Fn(&Device) -> any3d::runtime::Result<Image<T>>,
    ) {
        is_given_by(&self.values, tolerance, |device| {
            let image = work(device).unwrap();
            assert_eq!([image.width(), image.height(), image.channels()], self.shape);
            image.download().unwrap().into_iter().map(Into::into).collect()
        });
    }
}

/// Checks that the CPU's values are near those wanted, and that every device's equal them.
#[track_caller]
fn is_given_by(wanted: &[f64], tolerance: f64, work: impl Fn(&Device) -> Vec<f32>) {
    let (mut expected, mut tolerance) = (wanted.to_vec(), tolerance);
    for device in devices() {
        let got = Vec::from_iter(work(&device).into_iter().map(f64::from));
        assert_eq!(got.len(), expected.len(), "{device:?}");
        for (at, (&got, &wanted)) in got.iter().zip(&expected).enumerate() {
            let agrees =
                got == wanted || (got - wanted).abs() <= tolerance || got.is_nan() && wanted.is_nan();
            assert!(agrees, "value {at} is {got}, not {wanted}, on {device:?}");
        }
        (expected, tolerance) = (got, 0.0);
    }
}
