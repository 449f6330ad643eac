//! Generates the contract's Rust code and its descriptors, with no `protoc`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto/mazeway");
    #[cfg(feature = "_proto")]
    {
        let mut compiler = protox::Compiler::new(["proto"])?;
        // Source info is what lets reflection show the comments.
        compiler.include_imports(true).include_source_info(true);
        compiler.open_file("mazeway/v1/solver.proto")?;
        let out = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
        std::fs::write(out.join("descriptors.bin"), compiler.encode_file_descriptor_set())?;

        let mut config = tonic_prost_build::Config::new();
        // So that a message's type leads to its descriptor.
        config.enable_type_names();
        tonic_prost_build::configure()
            .build_client(cfg!(feature = "client"))
            // The server frames messages itself; `server/calls/mod.rs` says why.
            .build_server(false)
            .build_transport(cfg!(feature = "client"))
            // Ordered, so that a message has one encoding.
            .btree_map(".")
            // A new field or value must not break a Rust caller.
            .type_attribute(".", "#[non_exhaustive]")
            .compile_fds_with_config(compiler.file_descriptor_set(), config)?;
    }
    Ok(())
}
