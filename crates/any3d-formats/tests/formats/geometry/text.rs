//! Text clouds as people save them.

use any3d_formats::ErrorKind::*;
use any3d_formats::SampleType;

use super::support::*;
use crate::support::assert_error;

const POINTS: [[f64; 3]; 2] = [[1.5, -2.0, 3.25], [4.0, 5.5, 6.0]];

#[test]
fn every_spelling_gives_the_same_points() {
    let texts = [
        "1.5 -2 3.25\n4 5.5 6",
        "  1.5\t\t-2   3.25 \r\n\r\n+4 55e-1 6.\r\n\x1a",
        "1.5 -2 3.25\r4 5.5 6\r",
        "\u{feff}x,y,z\n1.5,-2,3.25\n4,5.5,6\n",
        "1.5, -2, 3.25,\n4, 5.5, 6,\n,,,\n",
        "sep=;\nX;Y;Z\n1,5;-2;3,25\n4;5,5;6\n",
        "1,5 -2 3,25\n4 5,5 6\n",
        "X (m)\tY (m)\tZ (m)\n1,5\t-2\t3,25\n4\t5,5\t6\n",
        "X [m] Y [m] Z [m]\n1.5 -2 3.25\n4 5.5 6\n",
        "\"x\",\"y\",\"z\"\n\"1,5\",\"-2\",\"3,25\"\n\"4\",\"5,5\",\"6\"\n",
        "//X,Y,Z\n2\n1.5,-2,3.25\n4,5.5,6\n",
        "Scan 3 of the east wing\n2024-05-12 10:00\n\n# by hand\n1.5 -2 3.25 # first\n// more\n4 5.5 6\n",
        "Survey,,\nx,y,z\nm,m,m\n1.5,-2,3.25\n4,5.5,6\n",
        "z,note,y,x\n3.25,\"a, \"\"b\"\"\",-2,1.5\n6,,5.5,4\n",
        "Point ID|Northing|Easting|Elevation\n101|-2|1.5|3.25\nCP2|5.5|4|6\n",
        "\"Points:0\",\"Points:1\",\"Points:2\"\n1.5,-2,3.25\n4,5.5,6\n",
        "2\nwater\nO 1.5 -2 3.25\nH 4 5.5 6\n",
        "0,1,2\n1.5,-2.0,3.25\n4.0,5.5,6.0\n",
    ];
    for text in texts {
        let utf16 = |unit: fn(u16) -> [u8; 2]| {
            Vec::from_iter(
                format!("\u{feff}{}", text.trim_start_matches('\u{feff}')).encode_utf16().flat_map(unit),
            )
        };
        for bytes in [text.into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
            let cloud = read("a.txt", bytes).unwrap_or_else(|error| panic!("{text:?}: {error}"));
            assert_eq!((points(&cloud), names(&cloud)), (POINTS.into(), vec![]), "{text:?}");
        }
    }
    assert_eq!(points(&read("a.csv", b"H\xf6he\n,0,1,2\n0,1.5,-2,3.25\n1,4,5.5,6\n").unwrap()), POINTS);
    assert_eq!(points(&read("a.pts", "1\n1.5 -2 3.25\n1\n4 5.5 6\n").unwrap()), POINTS);
    assert_eq!(read("a.csv", "0,1,2\n3,4,5\n").unwrap().len(), 2);
    assert!(["", "\n", "x,y,z\n", "# nothing\n"].iter().all(|text| read("a.csv", text).unwrap().is_empty()));
}

#[test]
fn named_columns_get_their_meaning_and_the_narrowest_type() {
    let text = "//B,Nx,X,Y,Z,Ny,Nz,R,G,Scalar field,class,gap,time\n\
                0,1,0,0,0,0,0,255,51,0.1,2,-1,1700000000.25\n255,0,1,1,1,0,1,0,0,,300,7,1700000000.5\n";
    let cloud = read("a.asc", text).unwrap();
    assert_eq!(cloud.colors, Some(vec![[1.0, 0.2, 0.0], [0.0, 0.0, 1.0]]));
    assert_eq!(cloud.normals, Some(vec![[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]));
    let types = Vec::from_iter(cloud.attributes.iter().map(|attribute| attribute.values.sample_type()));
    assert_eq!(types, [SampleType::F32, SampleType::U16, SampleType::I32, SampleType::F64]);
    assert!(values(&cloud, "Scalar field")[1].is_nan());
    assert_eq!(values(&cloud, "gap"), [-1.0, 7.0]);
    assert_eq!(read("a.csv", "x,y,z,r,g,b\n0,0,0,1,0,0").unwrap().colors, Some(vec![[1.0, 0.0, 0.0]]));
    assert_eq!(read("a.csv", "x,y,z,r,g,b\n0,0,0,1,0.5,0").unwrap().colors, Some(vec![[1.0, 0.5, 0.0]]));
}

#[test]
fn unnamed_columns_are_guessed_only_where_one_reading_fits() {
    let meaning = |name: &str, row: &str| {
        let cloud = read(name, format!("7 8 9 {row}")).unwrap();
        (cloud.normals.is_some(), cloud.colors.is_some(), names(&cloud).join(" "))
    };
    assert_eq!(meaning("a.xyz", "0.5"), (false, false, "intensity".into()));
    assert_eq!(meaning("a.xyz", "0.6 0 -0.8"), (true, false, "".into()));
    assert_eq!(meaning("a.xyz", "10 200 30 0.6 0 -0.8"), (true, true, "".into()));
    assert_eq!(meaning("a.xyz", "-1200 10 200 30"), (false, true, "intensity".into()));
    assert_eq!(meaning("a.xyz", "12 10 200 30"), (false, false, "column4 column5 column6 column7".into()));
    assert_eq!(meaning("a.pts", "12 10 200 30"), (false, true, "intensity".into()));
}

#[test]
fn positions_are_double_where_their_digits_need_it() {
    let singles = ["0.1", "0.0054215998", "1.000000014901161194e-01", "5000000.5", "1234.567"];
    let doubles = ["5000000.123", "1000000.1", "8.123456789", "16777217", "1e300"];
    for (words, sample) in [(singles, SampleType::F32), (doubles, SampleType::F64)] {
        for word in words {
            for (name, text) in [("a.xyz", format!("0 0 {word}")), ("a.obj", format!("v 0 0 {word}"))] {
                assert_eq!(read(name, text).unwrap().positions.sample_type(), sample, "{word}");
            }
        }
    }
    let ply = "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\nproperty float z\nend_header\n";
    for (name, header) in [("a.ply", ply), ("a.pcd", "FIELDS x y z\nPOINTS 1\nDATA ascii\n")] {
        assert_eq!(
            points(&read(name, format!("{header}0.1 5000000.123 0")).unwrap()),
            [[0.1, 5_000_000.123, 0.0]]
        );
    }
}

#[test]
fn a_bad_row_is_an_error_with_its_line() {
    let cases = [
        ("1 2 3\n4 5\n", "line 2: `4 5` has 2 of 3 columns"),
        ("1 2 3\r\n\r\n4 5 6 7\r\n", "line 3: `4 5 6 7` has 4 columns, not 3"),
        ("1 2 x\n4 5 6\n", "line 1: `x` is not a number"),
        ("1 2\n4 5 6\n", "line 1"),
        ("1.0m 2.0m 3.0m\n4 5 6\n", "line 1: `1.0m`"),
        ("x,y,z\n1,oops,oops\n4,5,6\n", "line 2: `oops`"),
        ("x,y,z\n1,2,3\n#N/A,5,6\n", "line 3: `#N/A`"),
        ("1,2,3\n4,,6\n", "line 2: column 2 is empty"),
        ("1 2 3 bad\n4 5 6 7\n", "line 1: `bad`"),
        ("1 2 3\nTotal 5 6\n", "line 2: `Total`"),
        ("1.5\t2\t3\n1,234\t5\t6\n", "line 2: `1,234` has a comma"),
        ("x,y,intensity\n1,2,3\n", "line 1: the header `x,y,intensity` does not name x, y and z"),
        ("Dear reader\n", "no line has three numbers"),
    ];
    for (text, message) in cases {
        assert_error(read("a.xyz", text), Invalid, message);
    }
    assert_error(read("a.xyz", "1 2 3\n".repeat(100_000) + "1 2 ?\n1 2 !\n"), Invalid, "line 100001: `?`");
    assert_error(read("a.xyz", "1 ".repeat(1 << 20)), Limit, "1048576 bytes");
    assert_error(read("a.ply", "ply\rformat ascii 1.0\rend_header\r"), Unsupported, "CR alone");
    assert_error(read("a.pcd", "FIELDS x y z\rPOINTS 0\rDATA ascii\r"), Unsupported, "CR alone");
    assert_error(read("a.pts", "3\n1 2 3\n"), Truncated, "line 1: only 1 of these 3 points");
    assert_error(read("a.xyzn", "1 2 3 4\n"), Invalid, "6 columns");
}
