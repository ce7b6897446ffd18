//! Fuzzes the reader that `ANY3D_READER` names, starting from its valid files. `fuzz/run` builds and starts this.
#![no_main]

#[path = "../../crates/any3d-formats/tests/formats/readers/checks.rs"]
mod checks;
#[path = "../../crates/any3d-formats/tests/formats/readers/table.rs"]
mod table;

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs, panic, process};

use table::Reader;

static READER: LazyLock<Reader> = LazyLock::new(|| {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/any3d-formats/tests/fixtures");
    let readers = table::readers(&fixtures, &tempfile::tempdir().unwrap().keep());
    let names = Vec::from_iter(readers.iter().map(|reader| reader.name)).join(" ");
    let wanted = env::var("ANY3D_READER").unwrap_or_default();
    readers.into_iter().find(|reader| reader.name == wanted).unwrap_or_else(|| {
        eprintln!("name one of these readers: {names}");
        process::exit(2)
    })
});

fn start() {
    // libFuzzer's own hook aborts at any panic, also at one of a decoder that the reader turns into an error.
    drop(panic::take_hook());
    // On one thread, the same input has the same coverage.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let corpus = Path::new("corpus").join(READER.name);
    fs::create_dir_all(&corpus).unwrap();
    for (index, sample) in READER.samples.iter().enumerate() {
        fs::write(corpus.join(format!("sample-{index}")), sample).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(init: start(), |content: &[u8]| drop(READER.read(content)));
