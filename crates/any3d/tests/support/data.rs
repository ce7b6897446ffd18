//! The real data, which lies in `ANY3D_DATA` or in `shared/data` beside the repository.

use std::env;
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

/// A path in it, or `None` after a notice that the test is skipped.
pub fn real(name: &str) -> Option<PathBuf> {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    let path = env::var_os("ANY3D_DATA").map_or_else(beside, PathBuf::from).join(name);
    if !path.exists() {
        assert!(env::var_os("CI").is_none(), "{} is missing", path.display());
        // The test harness would hide `eprintln!`.
        _ = writeln!(io::stderr(), "skipped: {} is missing", path.display());
    }
    path.exists().then(|| path::absolute(path).unwrap())
}
