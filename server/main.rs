//! The entry point of the `mazeway-server` program, which goes on in `startup.rs`.

fn main() -> std::process::ExitCode {
    mazeway::server::main()
}
