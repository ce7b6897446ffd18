//! Moves images between devices and files or ROS messages, and reads and writes their cameras.
//!
//! ```
//! use any3d::image::{DepthEncoding, Image};
//! use any3d::{Device, image_files};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("depth.png");
//! let device = Device::open_default()?;
//! image_files::write_depth(&path, &Image::upload(&device, &[1.5, 0.0], 2, 1, 1)?, 1000.0)?;
//! assert_eq!(image_files::read_depth(&device, &path, DepthEncoding::REDWOOD)?.download()?, [1.5, 0.0]);
//! # Ok::<(), any3d::Error>(())
//! ```

use std::path::Path;

use crate::cloud::Transform;
use crate::formats::{self, Channels, ErrorKind, ImageSamples, Pinhole, RosImage, Values};
use crate::image::{AnyImage, DepthEncoding, Image, Intrinsics, Rgbd};
use crate::{Device, Error, Result, runtime};

/// Copies an image to a device, with its own channels and type of sample.
pub fn upload_image(device: &Device, image: &formats::Image) -> runtime::Result<AnyImage> {
    let ([width, height], channels) = (image.size.map(|side| side as usize), image.channels.count());
    Ok(match &image.samples {
        ImageSamples::U8(samples) => Image::upload(device, samples, width, height, channels)?.into(),
        ImageSamples::U16(samples) => Image::upload(device, samples, width, height, channels)?.into(),
        _ => unreachable!("files hold samples of 8 or 16 bits"),
    })
}

/// Copies an image of 8- or 16-bit samples to the host.
pub fn download_image(image: &AnyImage) -> runtime::Result<formats::Image> {
    let (size, channels) = layout(image);
    match image {
        AnyImage::U8(image) => Ok(formats::Image::new(size, channels, image.download()?)),
        AnyImage::U16(image) => Ok(formats::Image::new(size, channels, image.download()?)),
        AnyImage::F32(_) => Err(runtime::Error::argument(
            "image",
            "has floats, which PNG and JPEG do not hold; convert it to 8 or 16 bits",
        )),
    }
}

/// Reads a PNG, JPEG or WebP file onto a device.
pub fn read_image(device: &Device, path: impl AsRef<Path>) -> Result<AnyImage> {
    Ok(upload_image(device, &formats::read_image(path)?)?)
}

/// Writes PNG, or JPEG of quality 90, as the file's extension says.
pub fn write_image(path: impl AsRef<Path>, image: &AnyImage) -> Result<()> {
    Ok(formats::write_image(path, &download_image(image)?)?)
}

/// Reads a 16-bit grey PNG as depths in metres, with 0 where there is none.
pub fn read_depth(device: &Device, path: impl AsRef<Path>, encoding: DepthEncoding) -> Result<Image<f32>> {
    match read_image(device, &path)? {
        AnyImage::U16(image) if image.channels() == 1 => Ok(image.to_depth(encoding)?),
        _ => Err(invalid(path, "this is not a depth image, which has one 16-bit sample a pixel")),
    }
}

/// Writes depths as a 16-bit PNG with so many steps to the metre. One that is past that range becomes 0, no depth.
pub fn write_depth(path: impl AsRef<Path>, depth: &Image<f32>, depth_scale: f64) -> Result<()> {
    write_image(path, &depth.to_depth_steps(depth_scale)?.into())
}

/// Reads a depth image, and perhaps a colour image of the same size.
pub fn read_rgbd(
    device: &Device,
    depth: impl AsRef<Path>,
    color: Option<&Path>,
    encoding: DepthEncoding,
) -> Result<Rgbd> {
    let depth = read_depth(device, depth, encoding)?;
    let Some(path) = color else { return Ok(Rgbd::new(depth, None)?) };
    let color = read_image(device, path)?.to_color()?;
    Rgbd::new(depth, Some(color)).map_err(|cause| invalid(path, cause))
}

/// Reads Open3D's JSON for a camera, with its pose from the camera to the world if the file has one.
pub fn read_camera(path: impl AsRef<Path>) -> Result<(Intrinsics, Option<Transform>)> {
    let Pinhole { size, focal: [fx, fy], centre: [cx, cy], world_to_camera } = formats::read_pinhole(&path)?;
    let [width, height] = size.map(|side| side as usize);
    let intrinsics = Intrinsics { width, height, fx, fy, cx, cy }.checked();
    let pose = world_to_camera.map(|rows| Transform::from_matrix(rows)?.inverse()).transpose();
    intrinsics.and_then(|intrinsics| Ok((intrinsics, pose?))).map_err(|cause| invalid(path, cause))
}

/// Writes what [`read_camera`] reads.
pub fn write_camera(path: impl AsRef<Path>, intrinsics: &Intrinsics, pose: Option<&Transform>) -> Result<()> {
    let Intrinsics { width, height, fx, fy, cx, cy } = intrinsics.checked()?;
    let world_to_camera = pose.map(Transform::inverse).transpose()?.map(|extrinsic| extrinsic.matrix());
    let size = [width as u32, height as u32];
    Ok(formats::write_pinhole(path, &Pinhole { size, focal: [fx, fy], centre: [cx, cy], world_to_camera })?)
}

/// Copies a message's pixels to a device, with red before blue.
pub fn upload_ros_image(device: &Device, message: &RosImage) -> Result<AnyImage> {
    let (channels, values) = message.decode()?;
    let (width, height, channels) = (message.width as usize, message.height as usize, channels.count());
    Ok(match &values {
        Values::U8(samples) => Image::upload(device, samples, width, height, channels)?.into(),
        Values::U16(samples) => Image::upload(device, samples, width, height, channels)?.into(),
        Values::F32(samples) => Image::upload(device, samples, width, height, channels)?.into(),
        _ => unreachable!("messages hold u8, u16 or f32"),
    })
}

/// Copies an image into a message, [in this encoding](RosImage::encode) or the usual one.
pub fn download_ros_image(image: &AnyImage, encoding: Option<&str>) -> Result<RosImage<'static>> {
    let values = match image {
        AnyImage::U8(image) => Values::U8(image.download()?),
        AnyImage::U16(image) => Values::U16(image.download()?),
        AnyImage::F32(image) => Values::F32(image.download()?),
    };
    let (size, channels) = layout(image);
    Ok(RosImage::encode(size, channels, &values, encoding)?)
}

fn layout(image: &AnyImage) -> ([u32; 2], Channels) {
    let channels = Channels::from_count(image.channels()).expect("an image has 1 to 4 channels");
    (image.size().map(|side| side as u32), channels)
}

fn invalid(path: impl AsRef<Path>, cause: impl ToString) -> Error {
    formats::Error::new(ErrorKind::Invalid, cause.to_string()).in_file(path).into()
}
