use any3d::Device;
use any3d::cloud::{Index, PointCloud};
use any3d_suite::{assert_refused, cpu, devices};

use super::*;

fn check_nearest(
    devices: &[Device],
    points: &[Point],
    queries: Option<&[Point]>,
    cases: &[(usize, Option<f64>)],
) {
    for &(k, radius) in cases {
        let (mut indices, mut squares, mut counts) = (Vec::new(), Vec::new(), Vec::new());
        for &query in queries.unwrap_or(points) {
            let found = by_distance(points, query, radius.unwrap_or(f64::INFINITY));
            indices.extend((0..k).map(|at| found.get(at).map_or(-1, |found| found.0 as i32)));
            squares.extend((0..k).map(|at| found.get(at).map_or(f32::INFINITY, |found| found.1)));
            counts.push(found.len().min(k) as u32);
        }
        for device in devices {
            let cloud = upload(device, points);
            let queries = queries.map_or(cloud.clone(), |queries| upload(device, queries));
            let got = Index::new(&cloud).unwrap().nearest(&queries, k, radius).unwrap();
            let case = format!("{k} of {} within {radius:?} on {device}", points.len());
            assert!(got.indices.download().unwrap() == indices, "{case}");
            assert!(got.squared_distances.download().unwrap() == squares, "{case}");
            assert!(got.counts.download().unwrap() == counts, "{case}");
        }
    }
}

#[test]
fn nearest_equal_brute_force_on_awkward_points() {
    check_nearest(&devices(), &awkward(90), None, &[(5, None), (30, None), (40, Some(0.25))]);
}

#[test]
fn other_points_can_be_the_queries() {
    let queries = [cube(260, 5), vec![[-40.0, 3.0, 9.0], [f32::NAN; 3], [0.25, 0.5, 0.75]]].concat();
    check_nearest(&devices(), &awkward(70), Some(&queries), &[(1, None), (9, Some(0.3))]);
}

#[test]
fn any_k_and_size_equal_brute_force() {
    let cases = [1, 8, 9, 31, 32, 33, 64, 65, 100].map(|k| (k, None));
    check_nearest(&[cpu()], &awkward(300), None, &cases);
    for count in [2, 7, 8, 9, 16, 17, 64, 65, 129, 513] {
        check_nearest(&[cpu()], &cube(count, count as u64), None, &[(3, None), (20, Some(0.4))]);
    }
}

#[test]
fn too_few_points_leave_places_empty() {
    for points in [&[][..], &[[1.0, 2.0, 3.0]], &[[f32::NAN; 3]; 3], &cube(11, 1)] {
        check_nearest(&devices(), points, Some(&cube(2, 7)), &[(35, None)]);
    }
    check_nearest(&devices(), &cube(5, 1), Some(&[]), &[(2, None)]);
}

#[test]
fn radius_search_equals_brute_force() {
    // Lattice points lie at exactly this distance.
    let (points, radius) = (awkward(40), 0.25);
    let lists: Vec<_> = points.iter().map(|&query| by_distance(&points, query, radius)).collect();
    let counts: Vec<_> = lists.iter().map(|list| list.len() as u32).collect();
    for device in devices() {
        let cloud = upload(&device, &points);
        let index = Index::new(&cloud).unwrap();
        assert_eq!(index.count_within(&cloud, radius).unwrap().download().unwrap(), counts);
        let got = index.within(&cloud, radius).unwrap();
        let starts = got.starts.download().unwrap();
        assert!(starts[0] == 0 && starts.windows(2).map(|pair| pair[1] - pair[0]).eq(counts.iter().copied()));
        let indices = got.indices.download().unwrap().into_iter().map(|index| index as usize);
        assert!(indices.zip(got.squared_distances.download().unwrap()).eq(lists.concat()), "{device}");
        assert_eq!(index.within(&upload(&device, &[]), radius).unwrap().starts.download().unwrap(), [0]);
    }
}

#[test]
fn points_that_make_a_very_high_tree_are_searched() {
    let step =
        |at: usize| [0, 1, 2].map(|axis| if axis == at % 3 { 0.5_f32.powi(at as i32 / 3) } else { 0.0 });
    check_nearest(&devices(), &(0..170).map(step).collect::<Vec<_>>(), None, &[(3, None)]);
}

/// With a quadratic search, this would take hours.
#[test]
fn many_duplicates_and_nested_clumps_are_searched() {
    let mut points = vec![[0.5; 3]; 200_000];
    for scale in [1e12, 1.0, 1e-12] {
        points.extend(cube(100_000, 4).iter().map(|point| point.map(|value| value * scale)));
    }
    let cloud = upload(&cpu(), &points);
    let indices = Index::new(&cloud).unwrap().nearest(&cloud, 4, None).unwrap().indices.download().unwrap();
    for query in (0..points.len()).step_by(49_999) {
        let wanted = by_distance(&points, points[query], f64::INFINITY);
        assert!((0..4).all(|at| indices[4 * query + at] as usize == wanted[at].0), "query {query}");
    }
}

#[test]
fn survey_coordinates_find_the_same_neighbors() {
    let (points, queries) = (cube(200, 1), cube(50, 2));
    let wanted: Vec<_> = queries.iter().map(|&query| by_distance(&points, query, 2.0)[0].0 as i32).collect();
    for device in devices() {
        let [cloud, queries] =
            [&points, &queries].map(|points| PointCloud::upload_f64(&device, &far_away(points)).unwrap());
        assert_eq!(
            Index::new(&cloud).unwrap().nearest(&queries, 1, None).unwrap().indices.download().unwrap(),
            wanted
        );
    }
}

#[test]
fn wrong_arguments_are_named() {
    let cloud = upload(&cpu(), &cube(9, 1));
    let index = Index::new(&cloud).unwrap();
    assert_refused(index.nearest(&cloud, 0, None), "`k` must be at least 1");
    assert_refused(index.nearest(&cloud, usize::MAX, None), "`k` is");
    assert_refused(index.nearest(&cloud, 1, Some(-1.0)), "`radius` must be positive");
    assert_refused(index.within(&cloud, f64::NAN), "`radius` must be positive");
    let elsewhere = upload(&Device::simulator(32, 1).unwrap(), &cube(9, 1));
    assert_refused(index.nearest(&elsewhere, 1, None), "`queries` is on another device");
}
