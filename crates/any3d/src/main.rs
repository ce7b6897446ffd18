//! The `any3d` command.

fn main() -> std::process::ExitCode {
    any3d::cli::run(std::env::args_os()).into()
}
