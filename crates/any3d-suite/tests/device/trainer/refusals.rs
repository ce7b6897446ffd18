//! Bad arguments get errors that name them.

use any3d::runtime::Result;
use any3d::train::{Lens, Method, Photo, Snapshot, Strategy, Trainer};
use any3d_suite::cpu;

use super::setup::{Setup, Shot};

fn setup() -> Setup {
    Setup::new(Method::Gaussians, Strategy::Mcmc, 5, 1).warm().graded()
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, start: &str) {
    let message = result.err().unwrap_or_else(|| panic!("no error says {start}")).to_string();
    assert!(message.starts_with(start), "{message}");
}

#[test]
fn bad_settings_views_and_snapshots() {
    type Change = fn(&mut Setup);
    let cases: [(Change, &str); 18] = [
        (|it| it.settings.max_splats = 0, "`max_splats` must be from 1"),
        (|it| it.settings.max_splats = usize::MAX, "`max_splats` must be from 1"),
        (|it| it.settings.degree = 4, "`degree` must be from 0 to 3"),
        (|it| it.settings.background[1] = f32::NAN, "`background` must be from 0 to 1"),
        (|it| it.shots.clear(), "`views` is empty"),
        (|it| it.shots[1].view.pose[2][3] = f32::INFINITY, "`views` has one, number 1, that must be finite"),
        (|it| it.shots[0].view.focal[1] = 0.0, "`views` has one, number 0, that must be finite"),
        (|it| it.shots[0].view.size = [0, 5], "`views` has one, number 0, that must have sides"),
        (|it| it.shots[0].view.size = [32_768; 2], "`views` has one, number 0, that must have sides"),
        (
            |it| it.shots[1].view.lens = Lens::Fisheye { radial: [0.0; 4] },
            "`views` has one, number 1, that has a lens",
        ),
        (|it| it.snapshot = Snapshot::default(), "`snapshot` must have from 1"),
        (|it| it.snapshot.extent = f32::NAN, "`snapshot` must have"),
        (|it| it.settings.degree = 2, "`splats` must have arrays for 5 splats, with 9 terms"),
        (|it| it.snapshot.splats.quats.truncate(4), "`splats` must have arrays for 5"),
        (|it| it.snapshot.moments[1].opacity_logits.clear(), "`splats` must have arrays for 5"),
        (|it| it.snapshot.tallies[0] = vec![0.0; 4], "`splats` must have arrays for 5"),
        (|it| it.snapshot.grids[2].clear(), "`grids` must be those of 2 views"),
        (|it| it.shots.truncate(1), "`grids` must be those of 1 views"),
    ];
    for (change, start) in cases {
        let setup = setup().with(change);
        assert_refused(Trainer::new(&cpu(), setup.settings, &setup.views(), &setup.snapshot), start);
    }
}

#[test]
fn bad_points() {
    let start = |points, colors| Snapshot::start(&setup().settings, &setup().views(), points, colors);
    assert_refused(start(&[[0.0; 3]; 2], &[[0; 3]]), "`colors` has 1 elements, for 2 points");
    assert_refused(start(&[[0.0, f32::NAN, 0.0]], &[]), "`points` must be finite");
}

#[test]
fn a_refused_photo_costs_no_step() {
    let (device, setup) = (cpu(), setup().at(29_999));
    assert_refused(Photo::upload(&device, &[[0; 4]; 3], Some(&[true; 2])), "`mask` has 2 pixels");
    let (mut trainer, small) = (setup.trainer(&device), Shot::new(0, [4, 4]).photo(&device));
    assert_refused(trainer.step(&small), "`photo` has 16 pixels, but its view has 24 x 20");
    assert_refused(trainer.score(&setup.shots[0].view, &small), "`photo` has 16 pixels");
    assert_refused(trainer.step(&setup.shots[0].photo(&any3d::Device::simulator(32, 1).unwrap())), "`photo`");
    setup.advance(&mut trainer, &device, 1);
    assert_refused(trainer.step(&setup.shots[0].photo(&device)), "`steps` is 30000, and all are done");
    assert_eq!(trainer.snapshot().unwrap().tallies[1], setup.after(&device, 1).tallies[1]);
}
