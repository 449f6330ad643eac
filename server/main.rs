//! The `mazeway-server` program.

fn main() -> std::process::ExitCode {
    mazeway::server::main()
}
