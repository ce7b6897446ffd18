//! Lists and the order of elements, which no public reader shows.

use super::Ply;
use crate::ErrorKind;

const ELEMENTS: &str = "element face 2\nproperty list uchar short corners\nproperty int8 label\n\
                        element vertex 1\nproperty double x\nend_header\n";

fn open(format: &str, data: &[u8]) -> Ply {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, [format!("ply\nformat {format} 1.0\n{ELEMENTS}").as_bytes(), data].concat())
        .unwrap();
    Ply::open(file.path()).unwrap()
}

#[test]
fn lists_and_scalars_read_in_any_order_and_encoding() {
    let files = [
        open("ascii", b"2 258 -1 -7\n0 9\n1.5"),
        open("binary_little_endian", b"\x02\x02\x01\xff\xff\xf9\x00\x09\0\0\0\0\0\0\xf8\x3f"),
        open("binary_big_endian", b"\x02\x01\x02\xff\xff\xf9\x00\x09\x3f\xf8\0\0\0\0\0\0"),
    ];
    for mut ply in files {
        let x = ply.header.element("vertex").unwrap().scalar("x").unwrap();
        let face = ply.header.element("face").unwrap();
        let (corners, label) = (face.list("corners").unwrap(), face.scalars(["label"]).unwrap());
        assert_eq!(ply.read("vertex").unwrap().get(0, x), 1.5);
        let faces = ply.read("face").unwrap();
        assert_eq!(faces.items(0, corners).collect::<Vec<_>>(), [258.0, -1.0]);
        assert_eq!(faces.items(1, corners).len(), 0);
        assert_eq!(faces.columns(label).collect::<Vec<_>>(), [[-7.0], [9.0]]);
    }
}

#[test]
fn a_list_longer_than_the_file_is_an_error() {
    let error = open("binary_little_endian", &[255; 12]).read("vertex").err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Truncated);
}
