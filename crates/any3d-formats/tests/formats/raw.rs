use std::fs;

use any3d_formats::ErrorKind::*;
use any3d_formats::{RawLayout, Result, SampleType, Values, Volume, read_raw_volume};
use half::f16;

use crate::support::*;

fn read(bytes: &[u8], layout: &RawLayout) -> Result<Volume> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    read_raw_volume(&file, layout)
}

#[test]
fn every_type_converts_as_documented_in_both_byte_orders() {
    let cases: [(&str, &[u8], Values); 12] = [
        ("bool", &[7], Values::U8(vec![1])),
        ("uint8", &[200], Values::U8(vec![200])),
        ("i8", &[0x80], Values::I16(vec![-128])),
        ("u16", &[0x80, 1], Values::U16(vec![32769])),
        ("Int16", &[0xff, 0xfe], Values::I16(vec![-2])),
        ("u32", &[1, 0, 0, 3], Values::F32(vec![16_777_220.0])),
        ("i32", &(-16_777_217i32).to_be_bytes(), Values::F32(vec![-16_777_216.0])),
        ("u64", &(1u64 << 63).to_be_bytes(), Values::F32(vec![9.223_372e18])),
        ("i64", &(-5i64).to_be_bytes(), Values::F32(vec![-5.0])),
        ("float16", &[0x3c, 0], Values::F16(vec![f16::ONE])),
        ("float32", &[0x3f, 0xc0, 0, 0], Values::F32(vec![1.5])),
        ("f64", &1e300f64.to_be_bytes(), Values::F32(vec![f32::INFINITY])),
    ];
    for (name, big, expected) in cases {
        let sample: SampleType = name.parse().unwrap();
        assert_eq!(sample.to_string().parse::<SampleType>().unwrap(), sample);
        let mut layout = RawLayout::new([1; 3], sample);
        let little: Vec<u8> = big.iter().rev().copied().collect();
        assert_eq!(read(&little, &layout).unwrap().values, expected, "{name}");
        layout.big_endian = true;
        assert_eq!(read(big, &layout).unwrap().values, expected, "{name}");
    }
    assert_error("float".parse::<SampleType>(), Invalid, "f16, f32, f64");
}

#[test]
fn the_length_must_match() {
    let mut layout = RawLayout::new([101, 67, 33], SampleType::U16);
    layout.offset = 3;
    let values: Vec<u16> = (0..101 * 67 * 33).map(|n| (n % 65521) as u16).collect();
    let mut bytes: Vec<u8> = [9; 3].into_iter().chain(values.iter().flat_map(|v| v.to_le_bytes())).collect();
    assert_eq!(read(&bytes, &layout).unwrap().values, Values::U16(values));
    assert_error(read(&bytes[1..], &layout), Invalid, "has 446624 bytes");
    bytes.push(0);
    assert_error(read(&bytes, &layout), Invalid, "take 446625");
}

#[test]
fn a_raw_file_asks_for_its_layout() {
    assert_error(read_bytes("a.RAW", [0; 8]), RawLayoutNeeded, "size and sample type");
}

#[test]
#[ignore = "needs 2.2 GB of memory"]
fn a_volume_of_over_two_billion_samples_loads() {
    use std::io::{Seek, SeekFrom, Write};
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.seek(SeekFrom::Start(1300u64.pow(3) - 1)).unwrap();
    file.write_all(&[7]).unwrap();
    let volume = read_raw_volume(&file, &RawLayout::new([1300; 3], SampleType::U8)).unwrap();
    assert_eq!(volume.value_range(), Some((0.0, 7.0)));
}
