use std::f64::consts::{FRAC_PI_2, PI};
use std::fs;
use std::path::Path;

use any3d::cloud::Transform;
use any3d::formats;
use any3d::robot::{KinematicChain, Purpose};
use any3d_suite::vector::distance;
use any3d_suite::{assert_refused, cpu, data, devices};

fn written(path: &Path, body: &str) -> formats::Result<KinematicChain> {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, format!("\u{feff}<?xml version=\"1.0\"?>\r\n<robot name=\"r\">\r\n{body}</robot>"))
        .unwrap();
    KinematicChain::read(path)
}

fn parsed(body: &str) -> formats::Result<KinematicChain> {
    written(&tempfile::tempdir().unwrap().path().join("r.urdf"), body)
}

fn joint(name: &str, kind: &str, [parent, child]: [&str; 2], rest: &str) -> String {
    format!(
        "<joint name='{name}' type='{kind}'><parent link='{parent}'/><child link='{child}'/>{rest}</joint>"
    )
}

fn links(names: &str) -> String {
    names.chars().map(|name| format!("<link name='{name}'/>")).collect()
}

#[track_caller]
fn assert_near(got: [f64; 3], wanted: [f64; 3], tolerance: f64) {
    assert!(distance(got, wanted) < tolerance, "{got:?} is not {wanted:?}");
}

#[test]
fn the_panda_follows_its_makers_denavit_hartenberg_table() {
    let Some(path) = data("robots/franka_panda/panda.urdf") else { return };
    let (panda, mut random) = (KinematicChain::read(path).unwrap(), fastrand::Rng::with_seed(1));
    // Each joint's a, d, and twist in quarter turns, in Craig's convention.
    let table = [
        (0.0, 0.333, 0.0),
        (0.0, 0.0, -1.0),
        (0.0, 0.316, 1.0),
        (0.0825, 0.0, 1.0),
        (-0.0825, 0.384, -1.0),
        (0.0, 0.0, 1.0),
        (0.088, 0.0, 1.0),
    ];
    for _ in 0..20 {
        let positions = [(); 8].map(|()| random.f64() * 6.0 - 3.0);
        let poses = panda.poses(&positions, &Transform::IDENTITY).unwrap();
        let (pose, mut wanted) = (|name: &str| poses[panda.link_index(name).unwrap()], Transform::IDENTITY);
        for (index, (a, d, twist)) in table.into_iter().enumerate() {
            let ((s, c), (u, v)) = (positions[index].sin_cos(), (twist * FRAC_PI_2).sin_cos());
            let linear = [[c, -s, 0.0], [s * v, c * v, -u], [s * u, c * u, v]];
            wanted = wanted * Transform::from_parts(linear, [a, -d * u, d * v]).unwrap();
            let got = pose(&format!("panda_link{}", index + 1));
            assert_near(got.apply([1.0, 2.0, 3.0]), wanted.apply([1.0, 2.0, 3.0]), 1e-9);
        }
        let gap = distance(pose("panda_leftfinger").translation(), pose("panda_rightfinger").translation());
        assert!((gap - 2.0 * positions[7].abs()).abs() < 1e-12);
    }
}

#[test]
fn real_robots_have_their_meshes() {
    let Some(folder) = data("robots") else { return };
    let panda = KinematicChain::read(folder.join("franka_panda/panda.urdf")).unwrap();
    let meshes = panda.meshes(&cpu(), Purpose::Collision, &[]).unwrap();
    assert_eq!(meshes.unposed().iter().flatten().count(), 11);
    let whole = meshes.posed_whole(&panda.poses(&[0.0; 8], &Transform::IDENTITY).unwrap()).unwrap();
    assert!((1.0..1.2).contains(&whole.vertices().bounds().unwrap().unwrap().max[2]));
    assert_refused(panda.meshes(&cpu(), Purpose::Visual, &[]), "meshes/visual/link1.obj");

    let dobot = KinematicChain::read(folder.join("dobot/dobot.urdf")).unwrap();
    assert!(dobot.meshes(&cpu(), Purpose::Visual, &[]).unwrap().unposed().iter().all(Option::is_some));
}

#[test]
fn joints_turn_slide_and_mimic_in_any_order() {
    let arm = [
        joint("tip", "prismatic", ["c", "d"], "<mimic joint='elbow' multiplier='2' offset='1'/>"),
        joint(
            "elbow",
            "continuous",
            ["b", "c"],
            "<origin xyz='2 0 0'/><axis xyz='0 0 1'/><mimic joint='hip' offset='0.5'/>",
        ),
        joint("hip", "revolute", ["a", "b"], "<axis xyz='0 0 -7'/><limit lower='-1' upper='2'/>"),
        joint(
            "eye",
            "fixed",
            ["a", "e"],
            &format!("<origin rpy='{FRAC_PI_2} 0 {FRAC_PI_2}'/><axis xyz='0 0 0'/>"),
        ),
        links("dbcae"),
    ];
    let arm = parsed(&arm.concat()).unwrap();
    assert_eq!((Vec::from_iter(arm.joint_names()), arm.root()), (vec!["hip"], 3));
    assert_eq!(arm.urdf().joints[2].limits, Some([-1.0, 2.0]));
    let poses =
        arm.poses(&arm.positions([("hip", 0.3)]).unwrap(), &Transform::shift([0.0, 0.0, 5.0])).unwrap();
    let tip = [2.0 * 0.3_f64.cos() + 2.6 * 0.5_f64.cos(), -2.0 * 0.3_f64.sin() + 2.6 * 0.5_f64.sin(), 5.0];
    assert_near(poses[0].translation(), tip, 1e-12);
    assert_near(poses[4].apply([1.0, 2.0, 3.0]), [3.0, 1.0, 7.0], 1e-12);

    assert_refused(arm.positions([("elbow", 1.0)]), "take a position are: hip");
    assert_refused(arm.poses(&[], &Transform::IDENTITY), "0 values for 1 joints");
    assert_refused(arm.poses(&[f64::NAN], &Transform::IDENTITY), "positions");
}

#[test]
fn primitives_have_their_size_place_and_colour() {
    let shapes = [
        ("<box size='1 2 3'/>", 6.0, [1.0, 2.0, 3.0]),
        ("<sphere radius='1'/>", 4.0 / 3.0 * PI, [2.0; 3]),
        ("<cylinder radius='1' length='3'/>", 3.0 * PI, [2.0, 2.0, 3.0]),
        ("<capsule radius='1' length='3'/>", 13.0 / 3.0 * PI, [2.0, 2.0, 5.0]),
    ];
    for (device, (shape, volume, extent)) in
        devices().iter().flat_map(|device| shapes.map(|shape| (device, shape)))
    {
        let robot = parsed(&format!(
            "<link name='a'><visual><origin xyz='1 0 0'/><geometry>{shape}</geometry><material name='m'/></visual>
             <visual><geometry><box size='0 0 0'/></geometry></visual></link>
             <material name='m'><color rgba='1 0.5 0 1'/></material>"
        ));
        let meshes = robot.unwrap().meshes(device, Purpose::Visual, &[]).unwrap();
        let mesh = meshes.posed_whole(&[Transform::shift([0.0, 2.0, 0.0])]).unwrap();
        let bounds = mesh.vertices().bounds().unwrap().unwrap();
        assert_near(bounds.center(), [1.0, 2.0, 0.0], 1e-6);
        assert_near(bounds.extent(), extent, 1e-6);
        assert!((0.98..1.0001).contains(&(mesh.volume().unwrap() / volume)));
        assert_eq!(mesh.vertices().colors().unwrap().download().unwrap()[0], [1.0, 0.5, 0.0]);
    }
}

#[test]
fn meshes_are_found_and_scaled() {
    let folder = tempfile::tempdir().unwrap();
    for path in
        ["src/arm/meshes/t.obj", "src/hand/t.obj", "far/tool/t.obj"].map(|path| folder.path().join(path))
    {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").unwrap();
    }
    let area = |filename: &str, packages: &[&str]| {
        let mesh = format!("<geometry><mesh filename='{filename}' scale='2 3 1'/></geometry>");
        let body = format!("<link name='a'><collision>{mesh}</collision></link>");
        let robot = written(&folder.path().join("src/arm/urdf/r.urdf"), &body).unwrap();
        let packages = Vec::from_iter(packages.iter().map(|package| folder.path().join(package)));
        robot.link_mesh(&cpu(), 0, Purpose::Collision, &packages).map(|mesh| mesh.unwrap().area().unwrap())
    };
    let absolute = format!("file://{}/far/tool/t.obj", folder.path().display());
    let nearby = ["package://arm/meshes/t.obj", "package://hand/t.obj", "package://renamed/meshes/t.obj"];
    for filename in nearby.into_iter().chain(["../meshes/t.obj", &absolute]) {
        assert_eq!(area(filename, &[]).unwrap(), 3.0);
    }
    for package in ["far", "far/tool"] {
        assert_eq!(area("package://tool/t.obj", &[package]).unwrap(), 3.0);
    }
    assert_refused(area("package://tool/t.obj", &[]), "package://tool/t.obj");
}

#[test]
fn faulty_files_are_explained() {
    let (ab, turning) = (links("ab"), |name, ends, rest| joint(name, "revolute", ends, rest));
    for (body, words) in [
        (String::new(), "no link"),
        (links("aa"), "two links are named `a`"),
        (ab.clone(), "no joints join the links `a` and `b`"),
        (ab.clone() + &turning("j", ["a", "z"], ""), "there is no link `z`"),
        (ab.clone() + &turning("j", ["b", "b"], ""), "form a loop"),
        (ab.clone() + &turning("j", ["a", "b"], "") + &turning("k", ["a", "b"], ""), "has a parent already"),
        (ab.clone() + &turning("j", ["a", "b"], "<axis xyz='0 0 0'/>"), "no direction"),
        (ab.clone() + &turning("j", ["a", "b"], "<mimic joint='j'/>"), "in a circle"),
        (ab.clone() + &turning("j", ["a", "b"], "<mimic joint='k'/>"), "mimics `k`"),
        (ab.clone() + &turning("j", ["a", "b"], "<origin xyz='0 ${l} 0'/>"), "line 3: <origin>: `xyz`"),
        (ab.clone() + &turning("j", ["a", "b"], "<origin rpy='0 nan 0'/>"), "not finite"),
        (ab + &joint("j", "ball", ["a", "b"], ""), "`type` is `ball`"),
        ("<xacro:arm/>".into(), "xacro"),
        ("<link name='a'>".into(), "r.urdf: line 3"),
    ] {
        assert_refused(parsed(&body), words);
    }
}
