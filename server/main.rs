//! The entry point of the `mazeway-server` program, which goes on in `startup.rs`.

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    return_free_memory_to_the_system();
    mazeway::server::main()
}

/// Left alone, glibc raises both thresholds to fit the largest maze so far, and then every thread's
/// arena keeps that much. Under the load benchmark that is twenty times the memory in use. Five
/// lanes make for many threads, so the arenas are limited too. And dropped maps leave holes between
/// those that are kept, which only a trim gives back.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
fn return_free_memory_to_the_system() {
    let cores = std::thread::available_parallelism().map_or(1, std::num::NonZero::get);
    // SAFETY: `mallopt` takes no pointer and refuses a bad value. It may race with another thread's
    // allocation, but no other thread has started.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 8 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 16 << 20);
        libc::mallopt(libc::M_ARENA_MAX, 2 * cores.min(1024) as libc::c_int);
    }
    std::thread::spawn(|| {
        loop {
            std::thread::sleep(std::time::Duration::from_secs(1));
            // SAFETY: `malloc_trim` takes no pointer, and locks each arena while it trims it.
            unsafe { libc::malloc_trim(0) };
        }
    });
}
