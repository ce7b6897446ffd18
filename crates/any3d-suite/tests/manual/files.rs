//! Reading and writing, training and viewing.

use std::cell::Cell;

use any3d_suite_macros::example;

use crate::Result;
use crate::given::{self, Folder};

#[test]
fn captures() -> Result {
    let Some(_folder) = Folder::with(&[("garden", "splat/plush")]) else { return Ok(()) };
    example!("docs/captures.md", 0);
    assert_eq!(capture.views.len(), 97);
    Ok(())
}

#[test]
fn trainer() -> Result {
    let files = [
        ("garden/sparse", "splat/plush/sparse"),
        ("garden/images/20240212_003919.jpg", "splat/plush/images/20240212_003919.jpg"),
        ("garden/images/20240212_003920.jpg", "splat/plush/images/20240212_003920.jpg"),
        ("garden/images/20240212_003921.jpg", "splat/plush/images/20240212_003921.jpg"),
    ];
    let Some(_folder) = Folder::with(&files) else { return Ok(()) };
    example!("docs/trainer.md", 0, "7000" => "2");
    assert!(!any3d::formats::read_splats("garden.ply")?.is_empty());
    Ok(())
}

#[test]
fn field_files() -> Result {
    let Some(_folder) = Folder::with(&[("cloud.nvdb", "volumes/torus.nvdb")]) else { return Ok(()) };
    let tetrahedron = r#"<VTKFile type="UnstructuredGrid"><UnstructuredGrid>
        <Piece NumberOfPoints="4" NumberOfCells="1">
        <PointData><DataArray type="Float32" Name="Pressure" format="ascii">1 2 3 4</DataArray></PointData>
        <Points>
        <DataArray type="Float32" NumberOfComponents="3" format="ascii">0 0 0 1 0 0 0 1 0 0 0 1</DataArray>
        </Points><Cells>
        <DataArray type="Int32" Name="connectivity" format="ascii">0 1 2 3</DataArray>
        <DataArray type="Int32" Name="offsets" format="ascii">4</DataArray>
        <DataArray type="UInt8" Name="types" format="ascii">10</DataArray>
        </Cells></Piece></UnstructuredGrid></VTKFile>"#;
    std::fs::write("flow.vtu", tetrahedron)?;
    example!("docs/field-files.md", 0);
    assert!(matches!(pressure, FieldFile::Unstructured(_)));
    Ok(())
}

#[test]
fn geometry_files() -> Result {
    let _folder = Folder::with(&[]);
    any3d::geometry::write_cloud("scan.laz", &given::cloud(&given::hills()))?;
    example!("docs/geometry-files.md", 0);
    assert_eq!(read_geometry("scan.pcd")?.positions, read_geometry("scan.ply")?.positions);
    Ok(())
}

#[test]
fn scene_files() -> Result {
    let Some(_folder) = Folder::with(&[("helmet.glb", "scenes/BoxTextured.glb")]) else { return Ok(()) };
    example!("docs/scene-files.md", 0);
    assert_eq!(scene.meshes.len(), 1);
    Ok(())
}

#[test]
fn viewer() -> Result {
    /// It closes the viewer, as the page's stop button would.
    struct Simulation(Cell<u32>);

    impl Simulation {
        fn step(&self, viewer: &any3d::viewer::Viewer) {
            self.0.set(self.0.get() + 1);
            if self.0.get() == 3 {
                viewer.close();
            }
        }

        fn geometry(&self) -> any3d::formats::Geometry {
            any3d::geometry::download_cloud(&given::cloud(&given::hills())).unwrap()
        }
    }

    let Some(_folder) = Folder::with(&[("bunny.ply", "meshes/knot.ply")]) else { return Ok(()) };
    let (device, simulation) = (given::device(), Simulation(Cell::new(0)));
    example!("docs/viewer.md", 0, "step()" => "step(&viewer)");
    assert_eq!(simulation.0.get(), 3);
    Ok(())
}
