//! The search in feature space against brute force.

use any3d::register::{Features, match_features};
use any3d::runtime::{Device, Result};
use any3d_suite::{assert_refused, cpu};

use super::scene::everywhere;

/// Small whole numbers, so that distances are exact and ties many. The third row has a NaN.
fn rows(len: usize, dimension: usize) -> Vec<Vec<f32>> {
    let mut random = fastrand::Rng::with_seed(len as u64);
    let mut value = |row, column| if (row, column) == (2, 0) { f32::NAN } else { random.u8(..5).into() };
    (0..len).map(|row| (0..dimension).map(|column| value(row, column)).collect()).collect()
}

fn upload(device: &Device, rows: &[Vec<f32>], dimension: usize) -> Result<Features> {
    Features::new(device.upload(&rows.concat())?, dimension)
}

fn brute_force(rows: &[Vec<f32>], query: &[f32], k: usize) -> Vec<(f32, i32)> {
    let square = |row: &Vec<f32>| row.iter().zip(query).map(|(a, b)| (a - b).powi(2)).sum::<f32>();
    let mut found: Vec<_> =
        rows.iter().map(square).zip(0..).filter(|(square, _)| square.is_finite()).collect();
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    found.resize(k, (f32::INFINITY, -1));
    found
}

#[test]
fn neighbors_equal_brute_force() {
    for (len, queries, dimension, k) in
        [(200, 131, 3, 1), (300, 9, 33, 2), (70, 5, 1, 21), (33, 4, 352, 40), (0, 3, 2, 2), (5, 0, 2, 1)]
    {
        let (rows, queries) = (rows(len, dimension), rows(queries, dimension));
        let (squares, indices, counts) = everywhere(|device| {
            let found =
                upload(device, &rows, dimension)?.nearest(&upload(device, &queries, dimension)?, k)?;
            Ok((found.squared_distances.download()?, found.indices.download()?, found.counts.download()?))
        });
        let wanted: Vec<_> = queries.iter().flat_map(|query| brute_force(&rows, query, k)).collect();
        assert_eq!(squares.into_iter().zip(indices).collect::<Vec<_>>(), wanted);
        let found = |row: &[(f32, i32)]| row.iter().filter(|(_, index)| *index >= 0).count() as u32;
        assert_eq!(counts, wanted.chunks(k).map(found).collect::<Vec<_>>());
    }
}

#[test]
fn matches_are_nearest_rows() {
    let (source, target) = (rows(60, 6), rows(45, 6));
    for mutual in [false, true] {
        let got = everywhere(|device| {
            match_features(&upload(device, &source, 6)?, &upload(device, &target, 6)?, mutual)?.download()
        });
        let nearest = |rows, query| u32::try_from(brute_force(rows, query, 1)[0].1).ok();
        let pairs = source.iter().zip(0..).filter_map(|(row, at)| Some([at, nearest(&target, row)?]));
        let wanted: Vec<_> = pairs
            .filter(|&[from, to]| !mutual || nearest(&source, &target[to as usize]) == Some(from))
            .collect();
        assert!(wanted.len() > 10);
        assert_eq!(got, wanted);
    }
}

#[test]
fn bad_shapes_are_refused() {
    let device = cpu();
    let features = |len, dimension| Features::new(device.zeros(len).unwrap(), dimension);
    assert_refused(features(7, 2), "not rows of 2");
    assert_refused(features(0, 0), "dimension");
    let (pairs, triples) = (features(6, 2).unwrap(), features(6, 3).unwrap());
    assert_refused(pairs.nearest(&triples, 1), "has dimension 3");
    assert_refused(match_features(&pairs, &triples, true), "target");
    assert_refused(pairs.nearest(&pairs, 0), "at least 1");
    assert_refused(pairs.nearest(&pairs, usize::MAX), "limit");
    assert!(match_features(&pairs, &features(0, 2).unwrap(), true).unwrap().is_empty());
}
