//! The maps that callers send once, by id and within `--map-cache`, and the thread that prepares them.
//!
//! No request waits for that thread: it gets the map as it is at that moment.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak, mpsc};
use std::time::Duration;

use lru::LruCache;
use parking_lot::{Mutex, MutexGuard};

use crate::proto::{Error, Reason};
use crate::{Map, Solver};

/// What an entry takes beside its map, so that tiny maps are bounded too.
const BYTES_PER_ENTRY: usize = 512;
/// Preparing takes as long as a few hundred trips, so a map that has had this many may repay it.
const TRIPS_BEFORE_PREPARING: u64 = 64;

/// What a request does towards having its map prepared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Preparing {
    Nothing,
    CountTrip,
    Begin,
}

pub(crate) struct KeptMaps {
    budget: usize,
    cache: Mutex<Cache>,
    ids_to_prepare: mpsc::Sender<String>,
}

struct Cache {
    hits: usize,
    misses: usize,
    evictions: usize,
    preparations: usize,
    entries: LruCache<String, Entry>,
    plain_bytes: usize,
    /// What prepared maps take beyond their plain ones.
    prepared_bytes: usize,
}

struct Entry {
    plain: Map,
    prepared: Option<Map>,
    unprepared_trips: u64,
    /// The count of those at which it is next prepared. `None` while that is under way.
    prepare_at: Option<u64>,
    is_dropped: Arc<AtomicBool>,
}

impl Entry {
    fn prepared_bytes(&self) -> usize {
        self.prepared.as_ref().map_or(0, |prepared| prepared.bytes() - self.plain.bytes())
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.is_dropped.store(true, Ordering::Relaxed);
    }
}

/// A hash of all that the map means, which another release may feed to it differently.
fn id_of(map: &Map) -> String {
    let context = concat!("mazeway ", env!("CARGO_PKG_VERSION"), " map id");
    let mut hasher = blake3::Hasher::new_derive_key(context);
    map.digest(&mut |bytes| _ = hasher.update(bytes));
    hasher.finalize().to_hex().to_string()
}

impl KeptMaps {
    pub fn start(budget: usize, solve_memory: usize) -> io::Result<Arc<Self>> {
        let (ids_to_prepare, ids) = mpsc::channel::<String>();
        let cache = Cache {
            entries: LruCache::unbounded(),
            plain_bytes: 0,
            prepared_bytes: 0,
            hits: 0,
            misses: 0,
            evictions: 0,
            preparations: 0,
        };
        let maps = Arc::new(Self { budget, cache: Mutex::new(cache), ids_to_prepare });
        let solver = Solver::new().time_limit(Duration::MAX).memory_limit(solve_memory);
        let weak = Arc::downgrade(&maps);
        let prepare_each =
            move || ids.iter().for_each(|id| _ = prepare(&weak, &id, solver.clone()));
        std::thread::Builder::new().name("preparer".to_owned()).spawn(prepare_each)?;
        Ok(maps)
    }

    pub fn find(&self, id: &str, preparing: Preparing) -> Result<Map, Error> {
        let cache = &mut *self.cache.lock();
        if let Some(entry) = cache.entries.get_mut(id) {
            cache.hits += 1;
            return Ok(self.use_entry(id, entry, preparing));
        }
        cache.misses += 1;
        let id: String = id.chars().take(80).collect();
        let advice = "send the request again with the map and keep_map";
        let message = format!("maze.map_id: this server does not hold the map {id:?}; {advice}");
        Err(Error::new(Reason::UnknownMap, message))
    }

    /// `map` or an equal one that is already kept, and its id, which is empty if it does not fit.
    pub fn keep(&self, map: Map, preparing: Preparing) -> (Map, String) {
        let bytes = BYTES_PER_ENTRY + map.bytes();
        if bytes > self.budget {
            return (map, String::new());
        }
        let id = id_of(&map);
        let mut cache = self.cache.lock();
        cache.plain_bytes += if cache.entries.contains(&id) { 0 } else { bytes };
        let entry = cache.entries.get_or_insert_mut(id.clone(), || Entry {
            plain: map.clone(),
            prepared: None,
            unprepared_trips: 0,
            prepare_at: Some(TRIPS_BEFORE_PREPARING),
            is_dropped: Arc::default(),
        });
        let kept = self.use_entry(&id, entry, preparing);
        self.make_room(cache);
        (kept, id)
    }

    fn use_entry(&self, id: &str, entry: &mut Entry, preparing: Preparing) -> Map {
        if entry.prepared.is_none() && preparing != Preparing::Nothing {
            let least = if preparing == Preparing::Begin { TRIPS_BEFORE_PREPARING } else { 0 };
            entry.unprepared_trips = least.max(entry.unprepared_trips + 1);
            if entry.prepare_at.take_if(|due| entry.unprepared_trips >= *due).is_some() {
                let _ = self.ids_to_prepare.send(id.to_owned());
            }
        }
        entry.prepared.as_ref().unwrap_or(&entry.plain).clone()
    }

    fn end_preparation(&self, id: &str, prepared: Option<Map>) {
        let mut cache = self.cache.lock();
        let room = self.budget - cache.plain_bytes.min(self.budget / 2);
        let Some(entry) = cache.entries.get_mut(id) else { return };
        // Maps that do not fit together would otherwise take turns at being prepared, for ever.
        entry.prepare_at = Some(entry.unprepared_trips.saturating_mul(8));
        let plain = entry.plain.bytes();
        let fits =
            |map: &Map| map.bytes() - plain <= room && map.bytes() + BYTES_PER_ENTRY <= self.budget;
        entry.prepared = prepared.filter(fits);
        let bytes = entry.prepared_bytes();
        cache.prepared_bytes += bytes;
        self.make_room(cache);
    }

    /// The least recently used go first. A caller must send a lost map again, so while the plain maps
    /// take no more than half of the budget, only prepared data goes.
    fn make_room(&self, mut cache: MutexGuard<Cache>) {
        let mut dropped = Vec::new();
        while cache.plain_bytes + cache.prepared_bytes > self.budget {
            let are_maps_few = cache.plain_bytes <= self.budget / 2;
            let mut entries = cache.entries.iter_mut().rev().map(|(_, entry)| entry);
            if are_maps_few && let Some(entry) = entries.find(|entry| entry.prepared.is_some()) {
                let bytes = entry.prepared_bytes();
                dropped.extend(entry.prepared.take());
                cache.prepared_bytes -= bytes;
            } else if let Some((_, entry)) = cache.entries.pop_lru() {
                cache.plain_bytes -= BYTES_PER_ENTRY + entry.plain.bytes();
                cache.prepared_bytes -= entry.prepared_bytes();
                dropped.push(entry.prepared.as_ref().unwrap_or(&entry.plain).clone());
                cache.evictions += 1;
            }
        }
        // Freeing a large map takes a while, for which nobody should wait.
        drop(cache);
    }

    /// The name, the meaning and the value of each metric.
    pub fn figures(&self) -> [(&'static str, &'static str, usize); 8] {
        let cache = self.cache.lock();
        let preparing =
            cache.entries.iter().filter(|(_, entry)| entry.prepare_at.is_none()).count();
        let bytes = cache.plain_bytes + cache.prepared_bytes;
        [
            ("map_cache_hits_total", "Requests whose map_id was held", cache.hits),
            ("map_cache_misses_total", "Requests whose map_id was not held", cache.misses),
            ("map_cache_evictions_total", "Maps dropped to make room", cache.evictions),
            ("map_cache_preparations_total", "Preparations begun", cache.preparations),
            ("map_cache_maps", "Maps held", cache.entries.len()),
            ("map_cache_preparing", "Maps that are being prepared, or wait for it", preparing),
            ("map_cache_bytes", "Memory of the maps held, prepared data included", bytes),
            ("map_cache_limit_bytes", "The most memory that maps may take", self.budget),
        ]
    }
}

/// It holds no `KeptMaps` while it works, so that dropping them stops it, as dropping the map does.
fn prepare(maps: &Weak<KeptMaps>, id: &str, solver: Solver) -> Option<()> {
    let (plain, solver) = {
        let maps = maps.upgrade()?;
        let cache = &mut *maps.cache.lock();
        let entry = cache.entries.peek(id).filter(|entry| entry.prepare_at.is_none())?;
        cache.preparations += 1;
        (entry.plain.clone(), solver.cancel_flag(entry.is_dropped.clone()))
    };
    let prepared = catch_unwind(AssertUnwindSafe(|| solver.prepare(&plain).ok()));
    maps.upgrade()?.end_preparation(id, prepared.ok().flatten());
    Some(())
}
