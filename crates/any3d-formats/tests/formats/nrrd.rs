use any3d_formats::ErrorKind::*;
use any3d_formats::{Result, Values, Volume, read_volume};

use crate::support::*;

const START: &str = "NRRD0004\ntype: short\ndimension: 3\nsizes: 2 1 1\n";

fn read_text(fields: &str, data: &str) -> Result<Volume> {
    read_bytes("a.nrrd", format!("{START}encoding: ascii\n{fields}\n{data}"))
}

fn read_detached(fields: &str, data: &[u8]) -> Result<Volume> {
    let header = format!("{START}endian: big\n\ndata file: my scan.bin\n{fields}");
    read_files(&[("a.nhdr", header.as_bytes()), ("my scan.bin", data)])
}

#[test]
fn reads_what_pynrrd_writes() {
    for name in ["raw_big.nrrd", "gzip.nrrd", "ascii.nrrd"] {
        assert_fixture_grid(&read_volume(fixture_path(name)).unwrap());
    }
}

#[test]
fn text_as_people_save_it_reads_alike() {
    let clean = String::from_utf8(fixture("ascii.nrrd")).unwrap();
    let variants = [
        clean.replace('\n', "\r\n").into_bytes(),
        clean.replace('\n', " \t\n").into_bytes(),
        clean.replace(',', ", ").replace("space origin: ", "Space Origin:").into_bytes(),
        format!("\u{feff}{}", clean.trim_end()).into_bytes(),
        [b"NRRD0004\n# \xb5m: 1\nsizes:=9\na: b:=c".as_slice(), &clean.as_bytes()[8..]].concat(),
    ];
    for variant in variants {
        assert_fixture_grid(&read_bytes("A.NRRD", variant).unwrap());
    }
    assert_eq!(read_text("", "-3.000e+00, +4").unwrap().values, Values::I16(vec![-3, 4]));
}

#[test]
fn words_may_straddle_read_buffers() {
    let expected: Vec<u16> = (0..60_000).collect();
    let text: String = expected.iter().map(|value| format!("{value}  ")).collect();
    let file = format!("NRRD0004\ntype: ushort\ndimension: 3\nsizes: 100 100 6\nencoding: txt\n\n{text}");
    assert_eq!(read_bytes("a.nrrd", file).unwrap().values, Values::U16(expected));
}

#[test]
fn skips_lead_to_the_data() {
    let data = [1, 0, 255, 254];
    let cases = [
        ("encoding: raw", data.to_vec()),
        ("\nencoding: raw\nbyte skip: -1", [b"junk!", &data[..]].concat()),
        ("encoding: raw\nlineskip: 2\nbyteskip: 1", [b"a\r\nb\nc", &data[..]].concat()),
        (
            "encoding: gz\nline skip: 1\nbyte skip: 2",
            [b"a\n".to_vec(), gzip(&[b"bc", &data[..]].concat())].concat(),
        ),
        ("encoding: ascii", "\u{feff}256\r\n-2\r\n".into()),
    ];
    for (fields, bytes) in cases {
        assert_eq!(read_detached(fields, &bytes).unwrap().values, Values::I16(vec![256, -2]), "{fields}");
    }
    assert_error(read_detached("encoding: raw", &data[1..]), Truncated, "my scan.bin");
    assert_error(read_detached("encoding: raw\nline skip: 99999999999999", &data), Truncated, "line skip");
    assert_error(read_detached("encoding: gzip\nbyte skip: -1", &data), Invalid, "byte skip");
}

#[test]
fn per_axis_fields_place_a_grid_with_no_directions() {
    let volume = read_text("spacings: 2 -3 nan\nspace origin: (7,8,9)\n", "1 2").unwrap();
    assert_map(&volume, [[2.0, 0.0, 0.0, 7.0], [0.0, -3.0, 0.0, 8.0], [0.0, 0.0, 1.0, 9.0]]);
    let volume =
        read_text("axis mins: 1 1 NaN\naxis maxs: 5 4 NaN\ncenterings: node cell ???\n", "1 2").unwrap();
    assert_map(&volume, [[4.0, 0.0, 0.0, 1.0], [0.0, 3.0, 0.0, 2.5], [0.0, 0.0, 1.0, 0.0]]);
}

#[test]
fn only_extra_axes_of_length_one_are_dropped() {
    let file = |sizes| {
        let directions = "space directions: (0,2,0) none (3,0,0) (0,0,4)";
        format!("NRRD0005\ntype: uchar\ndimension: 4\nsizes: {sizes}\n{directions}\nencoding: raw\n\nab")
    };
    let volume = read_bytes("a.nrrd", file("1 1 2 1")).unwrap();
    assert_eq!(volume.size, [1, 2, 1]);
    assert_map(&volume, [[0.0, 3.0, 0.0, 0.0], [2.0, 0.0, 0.0, 0.0], [0.0, 0.0, 4.0, 0.0]]);
    assert_error(read_bytes("a.nrrd", file("1 2 1 1")), Unsupported, "1 x 2 x 1 x 1");
    assert_error(read_text("kinds: 2-vector domain domain\n", "1 2"), Unsupported, "three spatial axes");
}

#[test]
fn mistakes_are_named_by_line() {
    assert_error(read_bytes("a.nhdr", START.replace('\n', "\r")), Invalid, "carriage return");
    assert_error(read_bytes("a.nhdr", fixture("ascii.nrrd")), Invalid, "in a .nrrd file");
    assert_error(read_text("spacing: 1 1 1\n", "1 2"), Invalid, "line 6: `spacing` is not a NRRD field");
    assert_error(read_text("spacings: 1,5 1 1\n", "1 2"), Invalid, "line 6: `spacings` is `1,5 1 1`");
    assert_error(read_text("sizes: 1 2 1\n", "1 2"), Invalid, "already given on line 4");
    assert_error(read_text("spacings: 1 0 1\n", "1 2"), Invalid, "singular");
    assert_error(read_text("space directions: (1,0,0) (2,0,0) (0,0,1)\n", "1 2"), Invalid, "singular");
    assert_error(read_text("space origin: (1,inf,0)\n", "1 2"), Invalid, "not finite");
    assert_error(read_text("data file: s%03d.raw 1 9 1\n", ""), Unsupported, "several files");
    assert_error(read_text("", "1\n\n2,5"), Invalid, "line 9: `2,5`");
    assert_error(read_text("", "1 40000"), Invalid, "`40000` is not a number of type i16");
    assert_error(read_text("", "1 2 3"), Invalid, "more than the 2 values");
    assert_error(read_text("", "1000"), Truncated, "1 of 2 values");
    assert_error(read_bytes("a.nrrd", format!("{START}encoding: raw\n\nabcd")), Invalid, "no `endian`");
    assert_error(
        read_bytes("a.nrrd", edited("ascii.nrrd", "4 3 2", "4000 3000 2000")),
        Truncated,
        "cannot hold",
    );
}

#[test]
fn an_endless_header_is_refused() {
    assert_error(read_bytes("a.nrrd", format!("{START}{}", "#".repeat(17 << 20))), Limit, "header");
}
