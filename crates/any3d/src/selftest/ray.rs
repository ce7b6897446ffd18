//! The work that checks trees and ray queries.

use super::Answer;
use crate::Device;
use crate::cloud::Transform;
use crate::mesh::shapes;
use crate::ray::{Bvh, Hits, Radii, Rays, Shape, Shapes, World};
use crate::runtime::Result;

fn add_hits(answer: &mut Answer, hits: Hits) -> Result<()> {
    answer.exact("distances", &hits.distances.download()?);
    answer.exact("faces", &hits.faces.download()?);
    answer.exact("barycentrics", &hits.barycentrics.download()?);
    Ok(())
}

pub(super) fn queries(device: &Device) -> Result<Answer> {
    let ball = shapes::sphere(device, 1.0, 6)?;
    let vertices = ball.vertices().offsets().view();
    let mesh = Bvh::new(device, vertices, ball.faces().view())?;
    let wires = Shapes { radii: Radii::All(0.2), ..Shapes::new(Shape::Capsule, vertices.slice(0..20)) };
    let wires = Bvh::of_shapes(device, &[wires])?;
    let instances =
        [(&mesh, Transform::shift([0.3, 0.0, 0.0])), (&wires, Transform::rotation([1.0, 2.0, 3.0, 4.0])?)];

    let points: Vec<_> =
        (0..100).map(|at| [7, 11, 13].map(|step| (at % step) as f32 / step as f32 * 2.0 - 1.0)).collect();
    let points = device.upload(&points)?;
    let rays = Rays::new(points.view().slice(0..50), points.view().slice(50..100));
    let mut answer = Answer::default();
    add_hits(&mut answer, mesh.intersect(rays)?)?;
    add_hits(&mut answer, World::new(device, &instances)?.intersect(rays)?)?;
    answer.exact("signed distances", &mesh.signed_distances(points.view())?.download()?);
    Ok(answer)
}
