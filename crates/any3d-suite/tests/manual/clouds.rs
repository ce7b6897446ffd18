//! Clouds, their registration, and meshes.

use any3d::cloud::Transform;
use any3d_suite_macros::example;

use crate::{Result, given};

#[test]
fn cloud() -> Result {
    let (device, mut points) = (given::device(), given::hills());
    points.push([9.0; 3]);
    example!("docs/cloud.md", 0);
    assert!(cloud.bounds()?.unwrap().max[2] < 1.0 && cloud.normals().is_some());
    Ok(())
}

#[test]
fn features() -> Result {
    let cloud = given::cloud(&given::hills());
    let other_features = any3d::register::Features::new(given::device().upload(&[0.0_f32; 33])?, 33)?;
    example!("docs/features.md", 0);
    assert!(!keypoints.is_empty());
    assert_eq!(pairs.len(), 1);
    Ok(())
}

#[test]
fn registration() -> Result {
    let guess = Transform::shift([0.45, 0.0, 0.0]);
    let source = given::cloud(&given::hills());
    let source = source.with_estimated_normals(any3d::cloud::Neighborhood::nearest(30))?;
    let target = source.transformed(&Transform::shift([0.5, 0.0, 0.0]))?;
    example!("docs/registration.md", 0);
    assert!((found.transform.translation()[0] - 0.5).abs() < 1e-3);

    let features = |cloud| {
        any3d::register::fpfh(&any3d::cloud::Index::new(cloud)?, any3d::cloud::Neighborhood::nearest(50))
    };
    let (source_features, target_features) = (features(&source)?, features(&target)?);
    example!("docs/registration.md", 1);
    assert!((found.transform.translation()[0] - 0.5).abs() < 1e-2);
    Ok(())
}

#[test]
fn mesh() -> Result {
    let (device, (vertices, faces)) = (given::device(), given::square());
    example!("docs/mesh.md", 0);
    assert_eq!(cloud.len(), 100_000);
    Ok(())
}
