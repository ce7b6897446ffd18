use any3d::cloud::Transform;
use any3d::image::{AnyImage, DepthEncoding, Intrinsics, Projection};
use any3d::image_files::*;
use any3d_suite::{cpu, data};

use super::Plain;

#[test]
fn depths_and_cameras_come_back_from_their_files() {
    let folder = tempfile::tempdir().unwrap();
    let [depth, color, camera] =
        ["depth.png", "color.jpg", "camera.json"].map(|name| folder.path().join(name));
    let metres = Plain::random([9, 4, 1]);
    write_depth(&depth, &metres.upload(&cpu()), 5000.0).unwrap();
    metres.is_given_by(1.001e-4, |device| Ok(read_depth(device, &depth, DepthEncoding::TUM).unwrap()));

    let floats = Plain::random([4, 4, 3]).upload(&cpu());
    assert!(write_image(&color, &floats.clone().into()).unwrap_err().to_string().contains("floats"));
    write_image(&color, &floats.converted::<u8>(255.0, 0.0).unwrap().into()).unwrap();
    for (depth, words) in [(&depth, "4 x 4 pixels"), (&color, "not a depth image")] {
        let message = read_rgbd(&cpu(), depth, Some(&color), DepthEncoding::TUM).unwrap_err().to_string();
        assert!(message.contains("color.jpg") && message.contains(words), "{message}");
    }

    for pose in [None, Some(Transform::shift([1.0, 2.0, 3.0]))] {
        write_camera(&camera, &Intrinsics::KINECT2_DEPTH, pose.as_ref()).unwrap();
        assert_eq!(read_camera(&camera).unwrap(), (Intrinsics::KINECT2_DEPTH, pose));
    }
    assert_eq!(any3d::formats::read_pinhole(&camera).unwrap().world_to_camera.unwrap()[1][3], -2.0);
}

#[test]
fn images_come_back_from_ros_messages() {
    let image = Plain::random([5, 3, 1]);
    image.is_given_by(0.0, |device| {
        let message = download_ros_image(&image.upload(device).into(), None).unwrap();
        assert_eq!((message.width, message.step, &*message.encoding), (5, 20, "32FC1"));
        let AnyImage::F32(image) = upload_ros_image(device, &message).unwrap() else { panic!() };
        Ok(image)
    });
}

#[test]
fn a_real_frame_gives_the_cloud_that_open3d_finds() {
    let Some(folder) = data("cloud/rgbd_redwood") else { return };
    let (camera, pose) = read_camera(folder.join("camera_primesense.json")).unwrap();
    assert_eq!((camera, pose), (Intrinsics::PRIME_SENSE, None));
    let (depth, color) = (folder.join("depth/00000.png"), folder.join("color/00000.jpg"));
    let frame = read_rgbd(&cpu(), depth, Some(&color), DepthEncoding::REDWOOD).unwrap();
    let cloud = frame.to_cloud(&camera, Projection::default()).unwrap();
    // The count and the means are those of Open3D 0.20.0.
    assert_eq!(cloud.len(), 267_129);
    // JPEG decoders differ a little.
    let means = [
        (cloud.offsets(), [-0.047904, -0.0520243, 1.7938873], 1e-6),
        (cloud.colors().unwrap(), [0.8402, 0.7799, 0.7437], 2e-3),
    ];
    for (vectors, wanted, tolerance) in means {
        let vectors = vectors.download().unwrap();
        for (axis, wanted) in wanted.into_iter().enumerate() {
            let mean =
                vectors.iter().map(|vector| f64::from(vector[axis])).sum::<f64>() / vectors.len() as f64;
            assert!((mean - wanted).abs() < tolerance, "{mean} is not {wanted}");
        }
    }
}
