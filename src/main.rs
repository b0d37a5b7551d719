//! The `rayform` program.

fn main() -> std::process::ExitCode {
    rayform::main()
}
