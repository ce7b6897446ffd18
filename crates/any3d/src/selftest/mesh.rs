//! The work that checks meshes and line sets.

use super::Answer;
use crate::Device;
use crate::cloud::{PointCloud, Selection, Transform};
use crate::mesh::{LineSet, Sampling, Smoothing, shapes};
use crate::runtime::Result;

fn add_cloud(answer: &mut Answer, name: &'static str, cloud: &PointCloud) -> Result<()> {
    answer.exact(name, &cloud.download()?);
    for vectors in cloud.normals().into_iter().chain(cloud.colors()) {
        answer.exact(name, &vectors.download()?);
    }
    Ok(())
}

pub(super) fn meshes(device: &Device) -> Result<Answer> {
    // The cone's tip has enough neighbours to be summed in chunks.
    let cone = shapes::cone(device, 1.0, 2.0, 260, 1)?.painted([1.0, 0.5, 0.0])?;
    let brick = shapes::cuboid(device, [1.0, 2.0, 3.0])?.painted([0.0, 0.5, 1.0])?;
    let mirror = Transform::from_parts([[0.0, 1.0, 0.3], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]], [0.1; 3])?;
    let mesh = cone.merged(&brick)?.merged(&brick)?.transformed(&mirror)?;
    let mesh = mesh.without_duplicated_vertices()?.without_duplicated_faces()?;
    let mesh = mesh.without_degenerate_faces()?.without_unreferenced_vertices()?;
    let mesh = mesh.smoothed(Smoothing::taubin(0.5, -0.53))?.with_computed_normals(true)?;

    let mut answer = Answer::default();
    answer.exact("faces", &mesh.faces().download()?);
    answer.exact("area and volume", &[mesh.area()?, mesh.volume()?]);
    add_cloud(&mut answer, "vertices", mesh.vertices())?;
    add_cloud(&mut answer, "samples", &mesh.sample(Sampling::uniform(300))?)?;
    Ok(answer)
}

pub(super) fn line_sets(device: &Device) -> Result<Answer> {
    let edges = LineSet::from_mesh(&shapes::icosahedron(device, 1.0)?)?;
    let pairs = LineSet::from_correspondences(edges.points(), edges.points(), edges.lines())?;
    let all = LineSet::from_path(edges.points().clone())?.merged(&pairs)?;
    let some = Selection::from_indices(device.upload(&[3, 20])?, all.lines().len())?;

    let mut answer = Answer::default();
    answer.exact("lines", &all.lines().download()?);
    if let Some(colors) = all.painted_at(&some, [1.0, 0.5, 0.0])?.colors() {
        answer.exact("their colours", &colors.download()?);
    }
    Ok(answer)
}
