//! The work that checks the viewer's renderer.

use super::{Answer, signed_noise};
use crate::Device;
use crate::runtime::Result;
use crate::view::{
    Coloring, Field, Frame, Knot, Look, Object, Pinhole, Splats, Style, Texture, Vertices, VolumeMode,
};

fn draw(device: &Device, objects: &[(Object, Style)]) -> Result<Frame> {
    let pose = [[1.0, 0.0, 0.0, 0.0], [0.0, 0.8, -0.6, 0.0], [0.0, 0.6, 0.8, 4.0]];
    Frame::draw(device, objects, &Pinhole::new(pose, [8, 8], [12.0; 2], [4.0; 2]), &Look::default())
}

fn styled(object: Object, change: impl FnOnce(&mut Style)) -> (Object, Style) {
    let mut style = object.style();
    change(&mut style);
    (object, style)
}

fn vertices(device: &Device, count: usize) -> Result<Vertices> {
    Ok(Vertices::new(device.upload(&signed_noise(3 * count))?.cast()))
}

/// A thin haze, with a surface inside.
fn volume(device: &Device) -> Result<(Object, Style)> {
    let mut field = Field::new(device.upload(&signed_noise(8))?, [2; 3]);
    field.index_to_world = [[0.7, 0.0, 0.0, -0.5], [0.0, 0.7, 0.0, -0.5], [0.0, 0.0, 0.7, -0.5]];
    let transfer = vec![Knot::new(-1.0, [1.0, 0.5, 0.0], 0.0), Knot::new(1.0, [0.0, 0.5, 1.0], 0.02)];
    Ok(styled(Object::volume(field)?, |style| style.transfer = transfer))
}

pub(super) fn solids(device: &Device) -> Result<Answer> {
    let floor = Vertices::new(device.upload(&[[-2.0, -2.0, 1.0], [2.0, -2.0, 1.0], [0.0, 3.0, 1.0]])?);
    let pixels = device.upload(&[[255, 40, 0, 255], [0, 90, 255, 255]])?;
    let texture = Texture::new([2, 1], pixels, device.upload(&signed_noise(6))?.cast());
    let (haze, cells) = (volume(device)?, device.upload(&[[0, 0, 0], [1, 0, 0], [-5, 1, 1]])?);
    let objects = [
        styled(Object::mesh(floor, device.upload(&[[0, 1, 2]])?, Some(texture))?, |_| {}),
        styled(Object::points(vertices(device, 5)?)?, |style| {
            style.coloring = Coloring::Height([0.0, 0.0, 1.0])
        }),
        styled(Object::lines(vertices(device, 2)?, device.upload(&[[0, 1]])?, None)?, |_| {}),
        styled(Object::voxels(cells, None, [0.4; 3], 0.4)?, |style| style.coloring = Coloring::Normal),
        styled(haze.0.moved([-0.7, 0.5, 0.0]), |style| style.volume_mode = VolumeMode::Surface),
        (haze.0.moved([0.3; 3]), haze.1.clone()),
        haze,
    ];
    let mut frame = draw(device, &objects)?;
    frame.refine()?;
    let mut answer = Answer::default();
    answer.exact("pixels", &frame.pixels().download()?);
    answer.exact("depths", &frame.depths().download()?);
    Ok(answer)
}

pub(super) fn splats(device: &Device) -> Result<Answer> {
    let splats = Splats::new(
        vertices(device, 3)?.positions,
        device.upload(&signed_noise(12))?.cast(),
        device.upload(&[[0.9, 0.6, 0.4]; 3])?,
        device.upload(&[0.9; 3])?,
        device.upload(&signed_noise(9))?,
        0,
    );
    let (splats, mut answer) = (styled(Object::splats(splats)?, |_| {}), Answer::default());
    for other in [styled(Object::points(vertices(device, 5)?)?, |_| {}), volume(device)?] {
        answer.rounded("depths", draw(device, &[splats.clone(), other])?.depths().download()?);
    }
    Ok(answer)
}
