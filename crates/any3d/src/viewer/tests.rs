//! The viewer as a program uses it. The page's own tests are in `python/tests`.

use std::time::Duration;

use super::frames::Sight;
use super::{Item, Listen, Viewer, tell_apart};
use crate::Device;
use crate::formats::{Attribute, Geometry};
use crate::render::{CellValues, Field};
use crate::view::{Coloring, Viewpoint};

fn viewer() -> Viewer {
    let viewer = Viewer::new(&Device::open("cpu").unwrap());
    viewer.set_size([48, 32]);
    viewer
}

/// Two points, which lie about `x`.
fn pair(viewer: &Viewer, x: f32, attribute: &str) -> Item {
    let mut geometry = Geometry::new(vec![[x - 1.0, -1.0, -1.0], [x + 1.0, 1.0, 1.0]]);
    geometry.attributes.push(Attribute::new(attribute, 1, vec![0.0_f32, 1.0]));
    Item::of_geometry(viewer.device(), attribute, &geometry).unwrap()
}

#[test]
fn the_camera_fits_the_items_until_it_is_set() {
    let viewer = viewer();
    viewer.add(pair(&viewer, 100.0, "a"));
    assert!((viewer.viewpoint().target[0] - 100.0).abs() < 1.0);
    let own = Viewpoint::new([0.0, 0.0, 5.0], [0.0; 3], [0.0, 1.0, 0.0], 30.0, [8, 8]);
    viewer.set_viewpoint(own).unwrap();
    viewer.clear();
    viewer.add(pair(&viewer, -50.0, "a"));
    assert_eq!(viewer.viewpoint(), own);
    viewer.fit();
    assert!((viewer.viewpoint().target[0] + 50.0).abs() < 1.0);
    assert!(viewer.set_viewpoint(Viewpoint::new([0.0; 3], [0.0; 3], own.up, 30.0, [8, 8])).is_err());
}

#[test]
fn a_replacement_keeps_the_name_and_what_suits_it_of_the_style() {
    let viewer = viewer();
    let mut item = pair(&viewer, 0.0, "heat");
    (item.style.point_size, item.style.coloring) = (9.0, Coloring::Attribute("heat".into()));
    let id = viewer.add(item.clone());
    assert!(viewer.replace(id, pair(&viewer, 1.0, "heat")));
    assert_eq!(viewer.item(id).unwrap().style, item.style);

    assert!(viewer.replace(id, pair(&viewer, 1.0, "age")));
    let Item { name, style, .. } = viewer.item(id).unwrap();
    assert!(name == "heat" && style.point_size == 9.0 && matches!(style.coloring, Coloring::Height(_)));
    assert!(viewer.remove(id) && !viewer.replace(id, item.clone()));
    assert_ne!(viewer.add(item), id);
}

#[test]
fn plain_items_are_told_apart() {
    let viewer = viewer();
    let mut items = [0.0, 5.0].map(|x| pair(&viewer, x, "a"));
    tell_apart(&mut items[..1]);
    assert!(matches!(items[0].style.coloring, Coloring::Height(_)));
    tell_apart(&mut items);
    assert!(items[0].style.coloring == Coloring::Uniform && items[0].style.color != items[1].style.color);
}

#[test]
fn updates_are_wanted_only_once_a_page_has_drawn_and_stills_do_not_pile_up() {
    let viewer = viewer();
    let id = viewer.add(pair(&viewer, 0.0, "a"));
    viewer.draw(&viewer.viewpoint().pinhole().unwrap()).unwrap();
    assert!(!viewer.wants_update());

    let sight = |degrees: u32| Sight { viewpoint: viewer.viewpoint().orbited(degrees.into()), scale: 1.0 };
    assert!((0..20).all(|degrees| viewer.shared().frame(sight(degrees), Some(0)).unwrap().has_more));
    assert!(viewer.wants_update());
    assert_eq!(viewer.shared().stills.lock().unwrap().len(), 3);
    assert!((1..30).any(|pass| !viewer.shared().frame(sight(0), Some(pass)).unwrap().has_more));

    viewer.replace(id, pair(&viewer, 1.0, "a"));
    assert!(!viewer.wants_update());
}

#[test]
fn closing_ends_a_wait_and_it_can_serve_again() {
    let (viewer, mut listen) = (viewer(), Listen::default());
    listen.port = Some(0);
    let first = viewer.serve(&listen).unwrap();
    assert!(viewer.serve(&listen).unwrap() == first && !viewer.wait(Duration::ZERO));
    std::thread::scope(|scope| {
        scope.spawn(|| viewer.close());
        assert!(viewer.wait(Duration::MAX));
    });
    assert_eq!(viewer.address(), None);
    assert!(viewer.serve(&listen).unwrap() != first && !viewer.wait(Duration::ZERO));
}

#[test]
fn a_resampled_cell_keeps_its_linear_values_and_its_outside() {
    let corners = [[5.0, 1.0, 1.0], [9.0, 1.0, 1.0], [5.0, 3.0, 1.0], [5.0, 1.0, 4.0]];
    let linear = |[x, y, z]: [f32; 3]| x + 2.0 * y - z;
    let (cells, values) = ([&[0, 1, 2, 3][..]].into_iter(), corners.map(linear));
    let field = Field::unstructured(viewer().device(), &corners, cells, CellValues::Vertices(&values));
    let grid = field.unwrap().resampled(1000).unwrap();
    let ([width, height, _], mut inside) = (grid.size, 0);
    for (at, &value) in grid.values.iter().enumerate() {
        let index = [at % width, at / width % height, at / width / height].map(|part| part as f64);
        let point @ [x, y, z] = grid.transform.apply(index).map(|part| part as f32);
        match (x - 5.0) / 4.0 + (y - 1.0) / 2.0 + (z - 1.0) / 3.0 {
            1.01.. => assert!(value.is_nan(), "{point:?}"),
            ..0.99 if !index.contains(&0.0) => {
                assert!((value - linear(point)).abs() < 1e-3, "{point:?}: {value}");
                inside += 1;
            }
            _ => {}
        }
    }
    assert!(grid.values.len() <= 1000 && inside > 3, "{inside} of {:?}", grid.size);
}
