//! Volumes, as media and as surfaces.

use crate::folder::{Folder, assert_framed, assert_near, channel, mean};

/// Writes `a.nrrd`: 21³ samples, two apart, of a function of the distance from the middle one, which lies at x = 1e7.
pub fn write_ball(folder: &Folder, kind: &str, value: impl Fn(f64) -> f64) {
    let radius = |at: i32| {
        [at % 21, at / 21 % 21, at / 441]
            .map(|index| f64::from(2 * index - 20))
            .into_iter()
            .fold(0.0, f64::hypot)
    };
    let values = Vec::from_iter((0..21 * 441).map(|at| value(radius(at)).round().to_string())).join(" ");
    let grid =
        "space dimension: 3\nspace directions: (2,0,0) (0,2,0) (0,0,2)\nspace origin: (9999980,-20,-20)";
    folder.write(
        "a.nrrd",
        format!("NRRD0004\ntype: {kind}\ndimension: 3\nsizes: 21 21 21\n{grid}\nencoding: ascii\n\n{values}"),
    );
}

const THROUGH_MIDDLE: &str = "--eye 1e7,-50,0 --target 1e7,0,0 --fov 0.1";

#[test]
fn a_level_lies_where_the_values_say() {
    let folder = Folder::new();
    for kind in ["int16", "float"] {
        write_ball(&folder, kind, |radius| 500.0 - 100.0 * radius);
        let image = folder.exr(&format!("a.nrrd --level -600 --size 1 --channels depth {THROUGH_MIDDLE}"));
        assert_near(channel(&image, "Z")[0], 50.0 - 11.0, 0.01);
    }
    assert_framed(&folder.exr("a.nrrd --level -600 --size 32 --samples 4"));
    assert!(
        folder
            .run("a.nrrd --level 501 --size 2 -o a.png", 0)
            .contains("the level 501 is not among the values")
    );
}

#[test]
fn a_subject_shows_and_its_background_does_not() {
    let folder = Folder::new();
    for [inside, outside] in [[300.0, -1000.0], [-3.0, 3.0]] {
        write_ball(&folder, "int16", |radius| if radius < 11.0 { inside } else { outside });
        let image = folder.exr("a.nrrd --size 32 --samples 8");
        assert_framed(&image);
        assert!(image.pixels[16 * 32 + 16][3] > 0.9 && image.pixels[32 + 1][3] == 0.0);
    }
}

#[test]
fn twice_the_density_squares_what_passes() {
    let folder = Folder::new();
    write_ball(&folder, "uint8", |_| 7.0);
    let passing = |density| {
        1.0 - mean(
            &folder.exr(&format!(
                "a.nrrd --density {density} --size 32 --samples 32 --bounces 0 {THROUGH_MIDDLE}"
            )),
            3,
        )
    };
    let (thin, thick) = (passing(0.05), passing(0.1));
    assert!((0.3..0.9).contains(&thin), "{thin}");
    assert_near(thick, thin * thin, 0.015);
    assert_eq!(mean(&folder.exr("a.nrrd --range 7,9 --size 8"), 3), 0.0);
}
