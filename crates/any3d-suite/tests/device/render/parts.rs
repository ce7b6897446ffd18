//! Ranks that each hold a part of a scene give the whole scene's picture.

use std::sync::Arc;
use std::thread;

use any3d::cloud::Transform;
use any3d::render::{Attribute, Field, Image, Isosurface, Ranks, Samples, Texture, ThreadRank, Volume};
use any3d_suite::{cpu, devices};

use super::agreement::{still_life, still_life_lights};
use super::*;

fn on_ranks<T: Send>(count: usize, work: impl Fn(Arc<dyn Ranks>) -> T + Sync) -> Vec<thread::Result<T>> {
    thread::scope(|scope| {
        let ranks = ThreadRank::ring(count).into_iter();
        let threads = Vec::from_iter(ranks.map(|rank| scope.spawn(|| work(Arc::new(rank)))));
        threads.into_iter().map(|thread| thread.join()).collect()
    })
}

fn numbered(id: u32, mut group: Group, transform: Transform) -> Instance {
    group.volumes.iter_mut().for_each(|volume| volume.id = 10 + id);
    let mut instance = Instance::new(group, transform);
    instance.id = id;
    instance
}

/// A floor; things that stand on it; and a veil and lamps above those, of which one has a texture.
fn layer(device: &Device, number: usize) -> Vec<Instance> {
    let image = Image::from_bytes(device, &[2, 1], 3, &[255, 90, 0, 0, 90, 255], true).unwrap();
    let texture = Some(Texture::new(image, Attribute::WorldPosition));
    let (mut checked, mut veil) = (Material::plastic([0.9; 3], 0.4), Material::matte([0.2, 0.8, 0.2]));
    let mut lamp = Material::emitter([9.0; 3]);
    (checked.color.texture, lamp.emission.texture, veil.opacity) = (texture.clone(), texture, 0.5.into());
    let surfaces = match number {
        0 => vec![(square(device, 2.0, 0.0), checked)],
        1 => vec![
            (ball(device, [0.0, -0.3, 0.4], 0.4), Material::glass(1.5, 0.1)),
            (ball(device, [0.7, 0.0, 0.2], 0.2), Material::emitter([2.0, 1.0, 0.5])),
        ],
        2 => vec![(square(device, 0.6, 1.0), veil), (square(device, 0.2, 1.4), lamp)],
        _ => return Vec::new(),
    };
    let (things, id) = (group(device, surfaces), 2 * number as u32);
    let moved = numbered(id + 1, things.clone(), Transform::shift([0.9, 0.9, -0.1]));
    vec![numbered(id, things, Transform::IDENTITY), moved]
}

/// Emitters are sampled in the order of the ranks, so here even the noise is the same.
fn assert_same(device: &Device, count: usize, size: [usize; 2], bounces: u32, samples: u32) {
    let mut camera = still_life(&cpu(), false).1;
    camera.clip = [3.0, 5.0];
    let all = Vec::from_iter((0..count).flat_map(|number| layer(&cpu(), number)));
    let whole = Scene::new(&cpu(), &all, &still_life_lights(&cpu())).unwrap();
    let wanted = everything(&picture(&whole, &camera, size, bounces, samples));
    assert!(wanted.0.iter().filter(|pixel| pixel[0] > 0.0).count() > wanted.0.len() / 4);
    let pictures = on_ranks(count, |ranks| {
        let part =
            Scene::part(&ranks, device, &layer(device, ranks.rank()), &still_life_lights(device)).unwrap();
        assert_eq!(part.bounds(), whole.bounds());
        everything(&picture(&part, &camera, size, bounces, samples))
    });
    assert!(pictures.into_iter().all(|picture| picture.unwrap() == wanted), "{count} ranks on {device}");
}

#[test]
fn three_parts_give_the_whole_picture_on_every_device() {
    devices().iter().for_each(|device| assert_same(device, 3, [6, 10], 1, 1));
}

#[test]
fn ranks_agree_on_batches_and_on_the_last_bounce() {
    fast_devices().iter().for_each(|device| assert_same(device, 3, [68, 16], 40, 65));
}

#[test]
fn a_rank_needs_neither_shapes_nor_pixels() {
    fast_devices().iter().for_each(|device| assert_same(device, 5, [20, 7], 6, 4));
}

#[test]
fn the_lowest_rank_wins_ties() {
    for ids in on_ranks(3, |ranks| {
        let twin = group(&cpu(), [(square(&cpu(), 9.0, 0.0), Material::matte([0.5; 3]))]);
        let own = Vec::from_iter(
            (ranks.rank() > 0).then(|| numbered(ranks.rank() as u32, twin, Transform::IDENTITY)),
        );
        let part = Scene::part(&ranks, &cpu(), &own, &[AMBIENT]).unwrap();
        picture(&part, &from_above(1.0, 1.0), [2, 12], 0, 1).instance_ids().unwrap().download().unwrap()
    }) {
        assert_eq!(ids.unwrap(), [1; 24]);
    }
}

/// Fills the cube from -1 to 1, and falls from one at its bottom to zero at its top.
fn cube(device: &Device) -> Field {
    let samples = Samples::F32(device.upload(&[1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0_f32]).unwrap().into());
    let rows = [[2.0, 0.0, 0.0, -1.0], [0.0, 2.0, 0.0, -1.0], [0.0, 0.0, 2.0, -1.0], [0.0, 0.0, 0.0, 1.0]];
    Field::regular(samples, [2; 3], false).unwrap().transformed(&Transform::from_matrix(rows).unwrap())
}

fn fog(device: &Device, id: u32, color: [f32; 3], change: impl FnOnce(&mut Volume)) -> Instance {
    let (mut fog, mut volume) =
        (group(device, []), Volume::new(cube(device), [0.0, 1.0], vec![color], vec![0.25]));
    change(&mut volume);
    fog.volumes.push(volume);
    numbered(id, fog, Transform::IDENTITY)
}

#[test]
fn media_of_several_ranks_add_up() {
    for pixel in on_ranks(3, |ranks| {
        let smoke = fog(&cpu(), 0, [0.0; 3], |_| {});
        mean(
            &Scene::part(&ranks, &cpu(), &[smoke], &[uniform_sky(&cpu())]).unwrap(),
            &from_above(3.0, 1.0),
            0,
            16384,
        )
    }) {
        assert_within_1_percent(pixel.unwrap()[0], (-3.0 * 0.25 * 2.0_f32).exp(), "three alike");
    }
}

#[test]
fn media_and_isosurfaces_light_and_shade_each_other() {
    let part = |device: &Device, number: usize| match number {
        0 => fog(device, 0, [0.9, 0.5, 0.2], |own| (own.albedo, own.anisotropy) = (0.7, 0.5)),
        1 => fog(device, 1, [0.1, 0.3, 0.9], |own| own.emission = 0.4),
        _ => {
            let mut ground = group(device, []);
            ground.isosurfaces.push(Isosurface::new(cube(device), 0.75, Material::matte([0.6; 3])));
            numbered(2, ground, Transform::IDENTITY)
        }
    };
    let sun =
        [Light::Directional { direction: [0.3, 0.0, -1.0], irradiance: [2.0; 3], angular_diameter: 0.0 }];
    let summary = |scene: &Scene| {
        let (colors, depths, [normals, albedos], [_, objects, instances]) =
            everything(&picture(scene, &from_above(3.0, 1.0), [32, 32], 4, 128));
        for ((depth, object), instance) in depths.into_iter().zip(objects).zip(instances) {
            let is_ground = (depth - 3.5).abs() < 1e-3 && (object, instance) == (0, 2);
            assert!(is_ground || (2.0..3.5).contains(&depth) && object == 10 + instance);
        }
        let sum = |rows: &[[f32; 3]]| [0, 1, 2].map(|part| rows.iter().map(|row| row[part]).sum::<f32>());
        let colors = Vec::from_iter(colors.iter().map(|&[red, green, blue, _]| [red, green, blue]));
        [&sum(&colors)[..], &sum(&albedos), &sum(&normals)[2..]].concat()
    };
    let wanted = summary(&Scene::new(&cpu(), &[0, 1, 2].map(|number| part(&cpu(), number)), &sun).unwrap());
    for found in on_ranks(3, |ranks| {
        summary(&Scene::part(&ranks, &cpu(), &[part(&cpu(), ranks.rank())], &sun).unwrap())
    }) {
        found
            .unwrap()
            .iter()
            .zip(&wanted)
            .for_each(|(&found, &wanted)| assert_within_1_percent(found, wanted, "sums"));
    }

    let on = |device: &Device| {
        let pictures = on_ranks(3, |ranks| {
            let scene = Scene::part(&ranks, device, &[part(device, ranks.rank())], &sun).unwrap();
            everything(&picture(&scene, &from_above(3.0, 1.0), [8, 4], 0, 1))
        });
        Vec::from_iter(pictures.into_iter().map(Result::unwrap))
    };
    devices()[1..]
        .iter()
        .for_each(|device| assert!(on(device) == on(&cpu()), "{device} differs from the CPU"));
}

/// The error of each of three ranks.
fn errors(work: impl Fn(&Arc<dyn Ranks>) -> any3d::runtime::Result<()> + Sync) -> Vec<String> {
    let outcomes = on_ranks(3, |ranks| work(&ranks).unwrap_err().to_string());
    outcomes.into_iter().map(|outcome| outcome.unwrap_or_else(|_| "a panic".into())).collect()
}

fn render(ranks: &Arc<dyn Ranks>, camera: &Camera, samples: u32) -> any3d::runtime::Result<()> {
    let part = Scene::part(ranks, &cpu(), &layer(&cpu(), ranks.rank()), &[AMBIENT])?;
    Frame::new(&cpu(), [8, 12], &[])?.render(&part, camera, Settings::default(), samples)
}

#[track_caller]
fn assert_all_say(errors: &[String], words: &str) {
    assert!(errors.iter().all(|error| error.contains(words)), "{errors:?}");
}

#[test]
fn what_one_rank_gets_wrong_fails_on_all() {
    let with = |ranks: &Arc<dyn Ranks>, material: Material, light: Light| {
        let is_odd = ranks.rank() == 1;
        let own = group(&cpu(), is_odd.then(|| (square(&cpu(), 1.0, 0.0), material)));
        Scene::part(ranks, &cpu(), &[own.into()], &[if is_odd { light } else { AMBIENT }]).map(drop)
    };
    let (grey, point) =
        (|| Material::matte([0.5; 3]), |intensity| Light::Point { position: [0.0; 3], intensity });
    let early = errors(|ranks| with(ranks, Material::matte([f32::NAN; 3]), AMBIENT));
    assert_all_say(&early, "`color`");
    assert!(early[0].ends_with("(rank 1)"), "{early:?}");
    assert_all_say(&errors(|ranks| with(ranks, grey(), point([-1.0; 3]))), "`intensity`");
    assert_all_say(
        &errors(|ranks| with(ranks, grey(), point([1.0; 3]))),
        "`lights` differ between rank 0 and rank 1",
    );
    let camera = |ranks: &Arc<dyn Ranks>| from_above(3.0, if ranks.rank() == 2 { f32::NAN } else { 1.0 });
    assert_all_say(&errors(|ranks| render(ranks, &camera(ranks), 1)), "`height`");
    let uneven = errors(|ranks| render(ranks, &from_above(3.0, 1.0), 1 + ranks.rank() as u32 / 2));
    assert_all_say(&uneven, "`samples` is not the same on rank 0 and rank 2");
}

#[test]
fn no_rank_waits_for_one_that_has_gone() {
    let errors = errors(|ranks| {
        assert_ne!(ranks.rank(), 0, "this rank is meant to panic");
        render(ranks, &from_above(3.0, 1.0), 1)
    });
    assert_all_say(&errors[1..], "it left before the others (rank 0)");
}
