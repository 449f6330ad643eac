//! Every input is opened here, so that none is the file that `-o` will replace.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::OnceLock;

use same_file::Handle;

static OUT_FILE: OnceLock<Handle> = OnceLock::new();

/// From now on, the file at `out` is refused as an input, by whatever path or link it is reached.
pub fn exclude(out: &Path) -> io::Result<()> {
    if out.is_file() {
        let handle = Handle::from_path(out)?;
        OUT_FILE.get_or_init(|| handle);
    }
    Ok(())
}

pub fn file(path: &Path) -> io::Result<File> {
    let file = File::open(path)?;
    refuse_out_file(|| Handle::from_file(file.try_clone()?))?;
    Ok(file)
}

pub fn stdin() -> io::Result<io::Stdin> {
    refuse_out_file(Handle::stdin)?;
    Ok(io::stdin())
}

fn refuse_out_file(input: impl FnOnce() -> io::Result<Handle>) -> io::Result<()> {
    if OUT_FILE.get().is_some_and(|out| input().is_ok_and(|input| input == *out)) {
        return Err(io::Error::other("-o would replace this input; give -o another name"));
    }
    Ok(())
}
