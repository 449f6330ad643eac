//! The maps that callers send once, by id and within `--map-cache`, and the thread that prepares them.
//!
//! No request waits for that thread: it gets the map as it is at that moment.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Weak, mpsc};
use std::time::Duration;

use lru::LruCache;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;

use super::lock::lock;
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
    hits: Counter,
    misses: Counter,
    evictions: Counter,
    preparations: Counter,
}

struct Cache {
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
        let cache = Cache { entries: LruCache::unbounded(), plain_bytes: 0, prepared_bytes: 0 };
        let [hits, misses, evictions, preparations] = std::array::from_fn(|_| Counter::default());
        let cache = Mutex::new(cache);
        let maps =
            Arc::new(Self { budget, cache, ids_to_prepare, hits, misses, evictions, preparations });
        let solver = Solver::new().time_limit(Duration::MAX).memory_limit(solve_memory);
        let weak = Arc::downgrade(&maps);
        let prepare_each =
            move || ids.iter().for_each(|id| _ = prepare(&weak, &id, solver.clone()));
        std::thread::Builder::new().name("preparer".to_owned()).spawn(prepare_each)?;
        Ok(maps)
    }

    pub fn find(&self, id: &str, preparing: Preparing) -> Result<Map, Error> {
        if let Some(entry) = lock(&self.cache).entries.get_mut(id) {
            self.hits.inc();
            return Ok(self.use_entry(id, entry, preparing));
        }
        self.misses.inc();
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
        let mut cache = lock(&self.cache);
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
        let mut cache = lock(&self.cache);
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
                self.evictions.inc();
            }
        }
        // Freeing a large map takes a while, for which nobody should wait.
        drop(cache);
    }

    pub fn register(&self, registry: &mut Registry) {
        let registry = registry.sub_registry_with_prefix("map_cache");
        let counters = [
            ("hits", "Requests whose map_id was held", &self.hits),
            ("misses", "Requests whose map_id was not held", &self.misses),
            ("evictions", "Maps dropped to make room", &self.evictions),
            ("preparations", "Times that preparing a map was begun", &self.preparations),
        ];
        for (name, help, counter) in counters {
            registry.register(name, help, counter.clone());
        }
        let Cache { entries, plain_bytes, prepared_bytes } = &*lock(&self.cache);
        let preparing = entries.iter().filter(|(_, entry)| entry.prepare_at.is_none()).count();
        let gauges = [
            ("maps", "Maps held", entries.len()),
            ("preparing", "Maps that are being prepared, or wait for it", preparing),
            (
                "bytes",
                "Memory of the maps held, prepared data included",
                plain_bytes + prepared_bytes,
            ),
            ("limit_bytes", "The most memory that maps may take", self.budget),
        ];
        for (name, help, value) in gauges {
            registry.register(name, help, ConstGauge::new(value as i64));
        }
    }
}

/// It holds no `KeptMaps` while it works, so that dropping them stops it, as dropping the map does.
fn prepare(maps: &Weak<KeptMaps>, id: &str, solver: Solver) -> Option<()> {
    let (plain, solver) = {
        let maps = maps.upgrade()?;
        let cache = lock(&maps.cache);
        let entry = cache.entries.peek(id).filter(|entry| entry.prepare_at.is_none())?;
        maps.preparations.inc();
        (entry.plain.clone(), solver.cancel_flag(entry.is_dropped.clone()))
    };
    let prepared = catch_unwind(AssertUnwindSafe(|| solver.prepare(&plain).ok()));
    maps.upgrade()?.end_preparation(id, prepared.ok().flatten());
    Some(())
}
