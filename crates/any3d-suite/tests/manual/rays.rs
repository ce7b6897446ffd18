//! Ray queries and the path tracer.

use std::env;
use std::process::Command;

use any3d::render;
use any3d_suite::skip;
use any3d_suite_macros::example;

use crate::Result;
use crate::given::{self, Folder};

const LIGHTS: [render::Light; 1] = [render::Light::Ambient { radiance: [1.0; 3] }];

fn ball(device: &any3d::Device) -> Result<Vec<render::Instance>> {
    let ball = render::Geometry::new(render::Shape::Sphere, device.upload(&[[0.0_f32; 3]])?);
    let ball = render::Surface::new(ball, render::Material::matte([0.5; 3]));
    Ok(vec![render::Group::new(device, vec![ball])?.into()])
}

fn camera() -> render::Camera {
    render::Camera::perspective([0.0, 0.0, 4.0], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0], 0.7)
}

#[test]
fn queries() -> Result {
    let (device, (vertices, faces)) = (given::device(), given::square());
    let (vertices, faces) = (device.upload(&vertices)?, device.upload(&faces)?);
    let (origins, directions) = (device.upload(&[[0.5, 0.0, 2.0]])?, device.upload(&[[0.0, 0.0, -1.0]])?);
    let points = device.upload(&[[4.0, 0.0, 0.0]])?;
    example!("docs/ray.md", 0);
    assert_eq!((hits.distances.download()?, distances.download()?), (vec![2.0], vec![3.0]));
    Ok(())
}

#[test]
fn path_tracer() -> Result {
    let (device, (vertices, faces)) = (given::device(), given::square());
    let (vertices, faces) = (device.upload(&vertices)?, device.upload(&faces)?);
    example!("docs/render.md", 0, "1280, 720" => "64, 36");
    let [red, green, ..] = pixels[22 * 64 + 32];
    assert!(red > green);
    Ok(())
}

#[test]
fn model() -> Result {
    let Some(_folder) = Folder::with(&[("spot.obj", "meshes/spot_triangulated.obj")]) else { return Ok(()) };
    let device = given::device();
    example!("docs/render-command.md", 0, "1280, 720" => "64, 36");
    assert_eq!(any3d::formats::read_image("spot.png")?.size, [64, 36]);
    Ok(())
}

#[test]
fn several_devices() -> Result {
    let build_scene = |device| -> Result<_> { Ok(render::Scene::new(device, &ball(device)?, &LIGHTS)?) };
    let camera = camera();
    example!("docs/render-parallel.md", 0, "1280, 720" => "64, 36", "cuda:0" => "cpu", "hip:0" => "cpu");
    assert_eq!((pixels[0][3], pixels[18 * 64 + 32][3]), (0, 255));
    Ok(())
}

/// The test runs itself as two ranks, of which only the second holds the ball.
#[test]
fn parts() -> Result {
    if !render::Mpi::is_launched() {
        let mut mpirun = Command::new("mpirun");
        mpirun.args(["--allow-run-as-root", "--oversubscribe", "--timeout", "300", "-n", "2"]);
        mpirun.arg(env::current_exe()?).args(["--exact", "rays::parts"]);
        // Other tests change the working directory, and remove theirs.
        match mpirun.current_dir(env::temp_dir()).env("ANY3D_DEVICE", "cpu").output() {
            Ok(run) => {
                assert!(run.status.success() && str::from_utf8(&run.stdout)?.contains("1 passed"), "{run:?}")
            }
            Err(_) => skip("mpirun is missing"),
        }
        return Ok(());
    }
    let is_second = env::var("OMPI_COMM_WORLD_RANK")? == "1";
    let own_instances = |device| if is_second { ball(device) } else { Ok(Vec::new()) };
    let (lights, camera) = (LIGHTS, camera());
    example!("docs/render-parallel.md", 1, "1280, 720" => "9, 9");
    assert!((frame.color(&render::Background::TRANSPARENT)?.download()?[40][0] - 0.5).abs() < 0.05);
    Ok(())
}
