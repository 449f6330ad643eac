//! The maps that callers send once, by id and within `--map-cache`, and the thread that prepares them.
//!
//! No request waits for that thread: it gets the map as it is at that moment.

mod entry;

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Weak, mpsc};

use lru::LruCache;
use parking_lot::Mutex;

pub(crate) use self::entry::Preparing;
use self::entry::{Entry, Family, Prepared, Steps};
use super::memory::Share;
use crate::proto::{Error, Reason};
use crate::solver::prepare;
use crate::solver::search::Meter;
use crate::{Map, Solver};

/// What an entry takes beside its map, so that tiny maps are bounded too.
const BYTES_PER_ENTRY: usize = 512;

pub(crate) struct KeptMaps {
    /// They count the maps and the prepared data, and each has the whole cache as its capacity.
    plain: Arc<Share>,
    prepared: Arc<Share>,
    cache: Mutex<Cache>,
    to_prepare: mpsc::Sender<(String, Weak<Mutex<Family>>, Steps)>,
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
        let solver = Solver::new().memory_limit(solve_memory);
        let weak = Arc::downgrade(&maps);
        std::thread::Builder::new().name("preparer".to_owned()).spawn(move || {
            for (id, family, steps) in wanted {
                let prepared = take_steps(&weak, &id, steps, solver.clone());
                weak.upgrade().inspect(|maps| maps.end_steps(&id, &family, steps, prepared));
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
        cache.entries.get_or_insert(id.clone(), || {
            Entry::new(
                map.without_attachment(),
                family.unwrap_or_default(),
                self.plain.force(bytes),
            )
        });
        self.make_room(&mut cache);
        drop(cache);
        (self.use_map(&id, preparing).unwrap_or(map), id)
    }

    fn use_map(&self, id: &str, preparing: Preparing) -> Option<Map> {
        let mut cache = self.cache.lock();
        let entry = cache.entries.get_mut(id)?;
        let map = entry.map.clone();
        if !map.has_own_attachment() {
            let shared = entry.family.clone();
            let mut family = shared.lock();
            id.clone_into(&mut family.last_used_id);
            if std::mem::replace(&mut entry.compared, family.results) < family.results {
                let helpers: Vec<_> =
                    family.prepared.iter().rev().filter_map(Weak::upgrade).collect();
                // Comparing two maps takes a while, for which nobody else should wait.
                drop((family, cache));
                let found = helpers.iter().find_map(|each| Some((map.helped_by(&each.map)?, each)));
                if let Some((helped, helper)) = found
                    && let Some(entry) = self.cache.lock().entries.peek_mut(id)
                    && !entry.map.has_own_attachment()
                {
                    entry.adopt(helped, helper);
                }
                return self.use_map(id, preparing);
            }
        }
        let has_begun = self.begin_what_is_due(id, entry, preparing);
        cache.counts.preparing += usize::from(has_begun);
        Some(map)
    }

    /// Counts a request, and returns whether that has given the preparer work.
    fn begin_what_is_due(&self, id: &str, entry: &mut Entry, preparing: Preparing) -> bool {
        let family = entry.family.clone();
        let Some(steps) = entry.count(preparing, &mut family.lock()) else { return false };
        let _ = self.to_prepare.send((id.to_owned(), Arc::downgrade(&family), steps));
        true
    }

    fn end_steps(&self, id: &str, family: &Weak<Mutex<Family>>, steps: Steps, map: Option<Map>) {
        let budget = self.plain.capacity;
        // With the map that it was worked out from, which it keeps alive.
        let fits = |map: &Map| map.bytes() <= budget - self.plain.used().min(budget / 2);
        let prepared = map.filter(|map| map.has_own_attachment() && fits(map)).map(|map| {
            Arc::new(Prepared { _charge: self.prepared.force(map.bytes()), map, steps })
        });
        prepared.as_ref().inspect(|prepared| self.give(id, prepared));
        if let Some(family) = family.upgrade() {
            family.lock().add_result(prepared.as_ref());
            let last_used_id = family.lock().last_used_id.clone();
            // A map that changes often has moved on by now, and this one may have been dropped.
            for id in [id, &last_used_id] {
                self.use_map(id, Preparing::CountTrips(0));
            }
        }
        drop(prepared);
        let mut cache = self.cache.lock();
        self.make_room(&mut cache);
        family.upgrade().inspect(|family| family.lock().end(steps));
        // Under one lock, so that the map counts exactly once from its first step to its second.
        let goes_on = |entry| self.begin_what_is_due(id, entry, Preparing::CountTrips(0));
        if !cache.entries.peek_mut(id).is_some_and(goes_on) {
            cache.counts.preparing -= 1;
        }
    }

    fn give(&self, id: &str, prepared: &Arc<Prepared>) {
        let entries = &mut self.cache.lock().entries;
        let before =
            entries.get_mut(id).and_then(|entry| entry.adopt(prepared.map.clone(), prepared));
        // The two steps share most of their data, which would count twice. Others find the second.
        if let (Some(first), Steps::Second) = (before, prepared.steps) {
            for (_, entry) in entries.iter_mut() {
                if entry.helper.as_ref().is_some_and(|own| Arc::ptr_eq(own, &first)) {
                    entry.drop_helper();
                }
            }
        }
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
            entry.drop_helper();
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
fn take_steps(maps: &Weak<KeptMaps>, id: &str, steps: Steps, solver: Solver) -> Option<Map> {
    let (map, solver) = {
        let maps = maps.upgrade()?;
        let Cache { entries, counts } = &mut *maps.cache.lock();
        let entry = entries.peek(id)?;
        counts.preparations += usize::from(steps != Steps::Second);
        (entry.map.clone(), solver.cancel_flag(entry.family.lock().is_dropped.clone()))
    };
    let task = |meter: &mut Meter| match steps {
        Steps::First => prepare::first_step(&map.without_attachment(), meter).ok(),
        Steps::Second => prepare::second_step(&map, meter).ok()?,
        Steps::Both => prepare::prepare(&map.without_attachment(), meter).ok(),
    };
    catch_unwind(AssertUnwindSafe(|| solver.preparing(task))).ok()?
}
