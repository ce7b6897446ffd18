//! NVIDIA's images.

use crate::images;

/// The last are loads and stores with no address space.
const FORBIDDEN: &[&str] = &[
    "call", ".local", "mul.f32", "add.f32", "sub.f32", "div.full", "ld.b", "ld.v2", "ld.v4", "st.b", "st.v2",
    "st.v4",
];

#[test]
fn ptx_has_no_call_no_local_memory_and_no_arithmetic_that_the_driver_may_fuse() {
    let mut faults = Vec::new();
    for image in images("sm_") {
        let (text, target) = (String::from_utf8(image.code().unwrap()).unwrap(), image.target());
        let entries: Vec<_> = text.split(".entry ").skip(1).collect();
        assert_eq!(entries.len(), image.kernels().len());
        for (name, signature) in image.kernels() {
            let entry = entries.iter().find(|entry| entry.starts_with(&format!("{name}("))).unwrap();
            assert!(entry.contains(&format!("_param_0[{}]", signature.argument_bytes)), "{name} on {target}");
            assert!(entry.contains(&format!(".maxntid {}", signature.lanes)), "{name} on {target}");
            let is_forbidden = |word: &&str| FORBIDDEN.iter().any(|start| word.starts_with(start));
            let word = entry.split_whitespace().find(is_forbidden);
            faults.extend(word.map(|word| format!("{name} has {word} on {target}")));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
