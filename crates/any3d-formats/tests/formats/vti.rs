use any3d_formats::ErrorKind::*;
use any3d_formats::{Result, Values, Volume, read_volume};

use crate::support::*;

fn image(root: &str, extent: &str, piece: &str, appended: &[u8]) -> Vec<u8> {
    let start = format!(
        "<VTKFile type='ImageData' {root}>\n<ImageData><Piece Extent='{extent}'>\n{piece}</Piece></ImageData>\n\
         <AppendedData encoding='raw'>_"
    );
    [start.as_bytes(), appended, b"</AppendedData></VTKFile>"].concat()
}

fn read_points(arrays: &str) -> Result<Volume> {
    read_bytes("a.vti", image("", "0 1 0 0 0 0", &format!("<PointData>{arrays}</PointData>"), &[]))
}

#[test]
fn reads_what_vtk_writes() {
    for name in ["ascii_cells.vti", "inline.vti", "base64_zlib.vti", "raw_lz4_big.vti"] {
        assert_fixture_grid(&read_volume(fixture_path(name)).unwrap());
    }
}

#[test]
fn without_active_scalars_the_first_one_component_array_is_read() {
    let volume = read_points(
        "<DataArray type='UInt8' NumberOfComponents='2' format='ascii'>1 2 3 4</DataArray>
         <DataArray type='Int8' format='ascii'><InformationKey>9</InformationKey><!-- 8 8 -->-5 6</DataArray>
         <DataArray type='UInt8' format='ascii'>7 7</DataArray>",
    );
    assert_eq!(volume.unwrap().values, Values::I16(vec![-5, 6]));
    assert_error(read_points(""), Unsupported, "no point or cell array");
}

#[test]
fn base64_may_be_wrapped_and_padded_after_its_header() {
    for text in ["AgAAAAcJ", "AgAAAA==Bwk=", "AgA\r\n AAA=\n=B wk="] {
        let volume = read_points(&format!("<DataArray type='UInt8' format='binary'>{text}</DataArray>"));
        assert_eq!(volume.unwrap().values, Values::U8(vec![7, 9]));
    }
    assert_error(
        read_points("<DataArray type='UInt8' format='binary'>AgAA*AcJ</DataArray>"),
        Invalid,
        "base64",
    );
}

#[test]
fn flat_cells_lie_in_their_plane_and_an_empty_extent_is_empty() {
    let cells = "<CellData><DataArray type='UInt8' format='ascii'>1 2</DataArray></CellData>";
    let volume = read_bytes("a.vti", image("", "0 2 0 1 3 3", cells, &[])).unwrap();
    assert_eq!(volume.size, [2, 1, 1]);
    assert_eq!(volume.index_to_world.map(|row| row[3]), [0.5, 0.5, 3.0]);
    assert!(read_bytes("a.vti", image("", "0 -1 0 -1 0 -1", "", &[])).unwrap().values.is_empty());
}

#[test]
fn sizes_that_the_file_cannot_back_are_refused() {
    let read = |compressor: &str, counts: &[u64]| {
        let root = format!("header_type='UInt64' compressor='{compressor}'");
        let points = "<PointData><DataArray type='UInt8' format='appended' offset='0'/></PointData>";
        let counts: Vec<u8> = counts.iter().flat_map(|count| count.to_le_bytes()).collect();
        read_bytes("a.vti", image(&root, "1 4096 1 4096 1 4096", points, &counts))
    };
    let zlib = "vtkZLibDataCompressor";
    assert_error(read("", &[1 << 36]), Truncated, "68719476736 bytes");
    assert_error(read(zlib, &[1 << 36, 1, 0]), Truncated, "549755813888 bytes");
    assert_error(read(zlib, &[1, 1 << 36, 0, 9]), Limit, "block 0");
    assert_error(read(zlib, &[u64::MAX; 3]), Invalid, "the extent calls for");
    assert_error(read(zlib, &[&[64, 1 << 30, 0], &[1; 64][..]].concat()), Invalid, "cannot hold");
    assert_error(read("vtkLZMADataCompressor", &[]), Unsupported, "LZMA");
}

#[test]
fn mistakes_are_named_by_line() {
    let read = |name, from, to| read_bytes("a.vti", edited(name, from, to));
    assert_error(read("inline.vti", "\"ImageData", "\"PolyData"), Mislabelled, "PolyData");
    assert_error(read("inline.vti", "3 6 1.5", "3 6"), Invalid, "line 3: <ImageData>: `Spacing` is `3 6`");
    assert_error(read("inline.vti", "3 6 1.5", "3 0 1.5"), Invalid, "singular");
    assert_error(
        read("inline.vti", " Extent=\"-2", " Extent=\"-3"),
        Invalid,
        "48 bytes, but the extent calls for 60",
    );
    assert_error(read("inline.vti", "</Piece>", "</Piece><Piece/>"), Unsupported, "several pieces");
    assert_error(read("inline.vti", "</Piece>", "</Peace>"), Invalid, "malformed");
    assert_error(read("ascii_cells.vti", " 210 ", " x "), Invalid, "line 10: `x`");
    assert_error(read_bytes("a.vti", "</a>"), Invalid, "line 1");
    assert_error(read_bytes("a.vti", "<a>".repeat(1 << 19)), Limit, "elements");
}
