//! JSON with odd values in the place of good ones.

use serde_json::{Value, json};

fn pointers(value: &Value, own: String, found: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            (0..).zip(items).for_each(|(at, item): (usize, _)| pointers(item, format!("{own}/{at}"), found))
        }
        Value::Object(items) => {
            items.iter().for_each(|(key, item)| pointers(item, format!("{own}/{key}"), found))
        }
        _ => {}
    }
    found.push(own);
}

/// Shows `check` each odd value at each place, and then seeded mixtures. `ANY3D_FUZZ_ROUNDS` says how many of those.
pub fn for_each_oddity(clean: &Value, mut check: impl FnMut(&Value)) {
    let odd = json!([null, true, "#ééé", [], {}, 0, -1, 1e-300, 3e38, 1e308, -1e308, u32::MAX, u64::MAX]);
    let (odd, mut places) = (odd.as_array().unwrap(), Vec::new());
    pointers(clean, String::new(), &mut places);
    let mut check_with = |changes: &[(&String, &Value)]| {
        let mut changed = clean.clone();
        for &(place, value) in changes {
            changed.pointer_mut(place).into_iter().for_each(|own| *own = value.clone());
        }
        // The harness shows this if the test fails.
        println!("{changes:?}");
        check(&changed);
    };
    places.iter().for_each(|place| odd.iter().for_each(|value| check_with(&[(place, value)])));
    let mut random = fastrand::Rng::with_seed(0);
    for _ in 0..std::env::var("ANY3D_FUZZ_ROUNDS").map_or(50, |rounds| rounds.parse().unwrap()) {
        check_with(&[(); 3].map(|()| (random.choice(&places).unwrap(), random.choice(odd).unwrap())));
    }
}
