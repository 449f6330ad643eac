//! How the two programs tune glibc's allocator. This is all of Mazeway's `unsafe` code.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::time::Duration;

/// The system's allocator, which asks for huge pages under large blocks, as NumPy does. Page faults
/// would otherwise take two fifths of the time that the command spends on a large raster.
pub struct HugePages;

fn advised(block: *mut u8, size: usize) -> *mut u8 {
    const PAGE: usize = 4096;
    if size >= 4 << 20 && !block.is_null() {
        let offset = block.addr() % PAGE;
        // SAFETY: this advice changes no byte and no mapping, so it is harmless to the neighbours that
        // share the block's first and last page. If it is refused, the pages stay small.
        unsafe {
            libc::madvise(block.wrapping_sub(offset).cast(), offset + size, libc::MADV_HUGEPAGE)
        };
    }
    block
}

// SAFETY: each method passes its caller's promises on to `System`, and returns what that returns.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

/// Gives each large block a mapping of its own, which can grow without a copy and is given back when
/// it is freed. It must be called before any other thread has started.
///
/// Left alone, glibc raises both thresholds to fit the largest maze so far, and then every thread's
/// arena keeps that much. Under the load benchmark that is twenty times the memory in use. Five
/// lanes make for many threads, so the arenas are limited too.
pub fn map_large_blocks() {
    let cores = std::thread::available_parallelism().map_or(1, std::num::NonZero::get);
    // SAFETY: `mallopt` takes no pointer and refuses a bad value. It may race with another thread's
    // allocation, but no other thread has started.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 8 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 16 << 20);
        libc::mallopt(libc::M_ARENA_MAX, 2 * cores.min(1024) as libc::c_int);
    }
}

/// Keeps freed blocks in one heap, for a process that answers one large question. Each step from the
/// file to the answer then reuses the pages of an earlier one, which the system need not clear. It must
/// be called before any other thread has started.
///
/// The largest blocks still get their own mappings: the holes that a growing table leaves in a heap
/// would take a long search past its memory limit.
pub fn reuse_large_blocks() {
    // SAFETY: as in `map_large_blocks`.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 128 << 20);
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// A server's dropped maps leave holes between those that are kept, which only a trim gives back.
pub(crate) fn tune_for_a_server() {
    map_large_blocks();
    std::thread::spawn(|| {
        loop {
            std::thread::sleep(Duration::from_secs(1));
            // SAFETY: `malloc_trim` takes no pointer, and locks each arena while it trims it.
            unsafe { libc::malloc_trim(0) };
        }
    });
}
