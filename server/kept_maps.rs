//! The maps that callers send once, by id and within `--map-cache`, and the thread that prepares them.
//!
//! No request waits for that thread: it gets the map as it is at that moment. A map and those that
//! changes have made of it are a family, which counts its trips together and shares what is prepared.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak, mpsc};
use std::time::Duration;

use lru::LruCache;
use parking_lot::Mutex;

use super::memory::{Charge, Share};
use crate::proto::{Error, Reason};
use crate::{Map, Solver};

/// What an entry takes beside its map, so that tiny maps are bounded too.
const BYTES_PER_ENTRY: usize = 512;
/// The trips that may repay preparing. Each later preparation in a family waits for eight times as
/// many, or maps that do not fit together would take turns at being prepared, for ever.
const FIRST_TRIPS: u64 = 64;
const MOST_TRIPS: u64 = 32_768;

/// What a request does towards having its map prepared.
#[derive(Clone, Copy)]
pub(crate) enum Preparing {
    CountTrips(u64),
    Begin,
}

pub(crate) struct KeptMaps {
    /// They count the maps and the prepared data, and each has the whole cache as its capacity.
    plain: Arc<Share>,
    prepared: Arc<Share>,
    cache: Mutex<Cache>,
    to_prepare: mpsc::Sender<(String, Weak<Mutex<Family>>)>,
}

struct Cache {
    entries: LruCache<String, Entry>,
    counts: Counts,
}

#[derive(Default)]
struct Counts {
    hits: usize,
    misses: usize,
    evictions: usize,
    preparations: usize,
    preparing: usize,
}

struct Entry {
    /// With the prepared data that helps it, if some does.
    map: Map,
    helper: Option<Arc<Prepared>>,
    family: Arc<Mutex<Family>>,
    /// How many of the family's steps it has been compared with.
    compared: usize,
    has_begun_preparing: bool,
    _charge: Charge,
}

/// It lives, and is counted once, for as long as some entry has it as its helper.
struct Prepared {
    map: Map,
    _charge: Charge,
}

#[derive(Default)]
struct Family {
    /// Since its last preparation, on maps that were not themselves prepared.
    trips: u64,
    is_preparing: bool,
    preparations: usize,
    /// The steps of those that have ended, and the data that may be left of them, oldest first.
    steps: usize,
    prepared: Vec<Weak<Prepared>>,
    last_used_id: String,
    is_dropped: Arc<AtomicBool>,
}

impl Drop for Family {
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
        let (to_prepare, wanted) = mpsc::channel();
        let cache = Mutex::new(Cache { entries: LruCache::unbounded(), counts: Counts::default() });
        let (plain, prepared) = (Share::new(budget), Share::new(budget));
        let maps = Arc::new(Self { plain, prepared, cache, to_prepare });
        let solver = Solver::new().time_limit(Duration::MAX).memory_limit(solve_memory);
        let weak = Arc::downgrade(&maps);
        std::thread::Builder::new().name("preparer".to_owned()).spawn(move || {
            for (id, family) in wanted {
                prepare(&weak, &id, &family, solver.clone());
                if let Some(family) = family.upgrade() {
                    let mut family = family.lock();
                    (family.trips, family.is_preparing) = (0, false);
                    family.preparations += 1;
                }
                weak.upgrade().inspect(|maps| maps.cache.lock().counts.preparing -= 1);
            }
        })?;
        Ok(maps)
    }

    pub fn find(&self, id: &str, preparing: Preparing) -> Result<Map, Error> {
        let found = self.use_map(id, preparing);
        let counts = &mut self.cache.lock().counts;
        *(if found.is_some() { &mut counts.hits } else { &mut counts.misses }) += 1;
        found.ok_or_else(|| {
            let id: String = id.chars().take(80).collect();
            let advice = "send the request again with the map and keep_map";
            let message =
                format!("maze.map_id: this server does not hold the map {id:?}; {advice}");
            Error::new(Reason::UnknownMap, message)
        })
    }

    /// `map` or an equal one that is already kept, and its id, which is empty if it does not fit.
    /// `parent` is the id of the map that it is a change of, if it is one.
    pub fn keep(&self, map: Map, parent: &str, preparing: Preparing) -> (Map, String) {
        let bytes = BYTES_PER_ENTRY + map.bytes();
        if bytes > self.plain.capacity {
            return (map, String::new());
        }
        let id = id_of(&map);
        let mut cache = self.cache.lock();
        let family = cache.entries.peek(parent).map(|parent| parent.family.clone());
        cache.entries.get_or_insert(id.clone(), || Entry {
            map: map.without_attachment(),
            helper: None,
            family: family.unwrap_or_default(),
            compared: 0,
            has_begun_preparing: false,
            _charge: self.plain.force(bytes),
        });
        self.make_room(&mut cache);
        drop(cache);
        (self.use_map(&id, preparing).unwrap_or(map), id)
    }

    fn use_map(&self, id: &str, preparing: Preparing) -> Option<Map> {
        let mut cache = self.cache.lock();
        let entry = cache.entries.get_mut(id)?;
        if entry.map.has_own_attachment() {
            return Some(entry.map.clone());
        }
        let (map, shared) = (entry.map.clone(), entry.family.clone());
        let mut family = shared.lock();
        if std::mem::replace(&mut entry.compared, family.steps) < family.steps {
            let helpers: Vec<_> = family.prepared.iter().rev().filter_map(Weak::upgrade).collect();
            // Comparing two maps takes a while, for which nobody else should wait.
            drop((family, cache));
            if let Some(found) =
                helpers.iter().find_map(|each| Some((map.helped_by(&each.map)?, each)))
            {
                let mut cache = self.cache.lock();
                let entry = cache.entries.peek_mut(id)?;
                if !entry.map.has_own_attachment() {
                    (entry.map, entry.helper) = (found.0, Some(found.1.clone()));
                }
            }
            return self.use_map(id, preparing);
        }
        id.clone_into(&mut family.last_used_id);
        let (trips, is_asked) = match preparing {
            Preparing::CountTrips(trips) => (trips, false),
            Preparing::Begin => (1, entry.helper.is_none() && !entry.has_begun_preparing),
        };
        family.trips += trips;
        let due = MOST_TRIPS.min(FIRST_TRIPS << (3 * family.preparations.min(8)));
        if !family.is_preparing && (is_asked || family.trips >= due) {
            (family.is_preparing, entry.has_begun_preparing) = (true, true);
            let _ = self.to_prepare.send((id.to_owned(), Arc::downgrade(&shared)));
            cache.counts.preparing += 1;
        }
        Some(map)
    }

    /// Gives `map`, which is prepared further than before, to the entry `id` and to its family.
    fn end_step(&self, id: &str, family: &Mutex<Family>, map: Map) {
        let budget = self.plain.capacity;
        // With the map that it was worked out from, which it keeps alive.
        if map.bytes() > budget - self.plain.used().min(budget / 2) {
            return;
        }
        let prepared = Arc::new(Prepared { _charge: self.prepared.force(map.bytes()), map });
        if let Some(entry) = self.cache.lock().entries.get_mut(id) {
            (entry.map, entry.helper) = (prepared.map.clone(), Some(prepared.clone()));
        }
        let last_used_id = {
            let mut family = family.lock();
            family.prepared.retain(|each| each.strong_count() > 0);
            family.prepared.push(Arc::downgrade(&prepared));
            family.steps += 1;
            family.last_used_id.clone()
        };
        // A map that changes often has moved on by now, and this one may have been dropped.
        self.use_map(&last_used_id, Preparing::CountTrips(0));
        drop(prepared);
        self.make_room(&mut self.cache.lock());
    }

    /// The least recently used go first. A caller must send a lost map again, so while the plain maps
    /// take no more than half of the budget, only prepared data goes.
    fn make_room(&self, cache: &mut Cache) {
        let budget = self.plain.capacity;
        let is_over = || self.plain.used() + self.prepared.used() > budget;
        while is_over() && self.plain.used() > budget / 2 && cache.entries.len() > 1 {
            cache.entries.pop_lru();
            cache.counts.evictions += 1;
        }
        for (_, entry) in cache.entries.iter_mut().rev().take_while(|_| is_over()) {
            (entry.map, entry.helper) = (entry.map.without_attachment(), None);
        }
    }

    /// The name, the meaning and the value of each metric.
    pub fn figures(&self) -> [(&'static str, &'static str, usize); 8] {
        let Cache { entries, counts } = &*self.cache.lock();
        let bytes = self.plain.used() + self.prepared.used();
        [
            ("map_cache_hits_total", "Requests whose map_id was held", counts.hits),
            ("map_cache_misses_total", "Requests whose map_id was not held", counts.misses),
            ("map_cache_evictions_total", "Maps dropped to make room", counts.evictions),
            ("map_cache_preparations_total", "Preparations begun", counts.preparations),
            ("map_cache_maps", "Maps held", entries.len()),
            ("map_cache_preparing", "Maps being prepared, or waiting for it", counts.preparing),
            ("map_cache_bytes", "Memory of the maps held, prepared data included", bytes),
            ("map_cache_limit_bytes", "The most memory that maps may take", self.plain.capacity),
        ]
    }
}

/// It holds no `KeptMaps` while it works, so that dropping them stops it, as dropping the family does.
fn prepare(
    maps: &Weak<KeptMaps>,
    id: &str,
    family: &Weak<Mutex<Family>>,
    solver: Solver,
) -> Option<()> {
    let (map, solver) = {
        let maps = maps.upgrade()?;
        let Cache { entries, counts } = &mut *maps.cache.lock();
        let entry = entries.peek(id)?;
        counts.preparations += 1;
        (entry.map.without_attachment(), solver.cancel_flag(entry.family.lock().is_dropped.clone()))
    };
    let take = |map| {
        if let Some((maps, family)) = maps.upgrade().zip(family.upgrade()) {
            maps.end_step(id, &family, map);
        }
    };
    catch_unwind(AssertUnwindSafe(|| solver.prepare_in_steps(&map, take))).ok()?.ok()
}
