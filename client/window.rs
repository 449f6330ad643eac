//! The requests of a batch that have been taken in and whose answers have not been given out.

use std::collections::{BTreeSet, VecDeque};
use std::mem::take;

use bytes::BytesMut;
use foldhash::HashMap;

use super::answer::Held;
use super::outgoing::Outgoing;
use super::recent_maps::RecentMaps;
use super::{Answer, KeptMap, Trip};
use crate::proto::{self, SolveRequest};

const MOST_REQUESTS: usize = 4096;
/// Past this many bytes of requests, only enough are taken in to keep many cores busy.
const USUAL_BYTES: usize = 8 << 20;
const FEW_REQUESTS: usize = 64;
const MOST_BYTES: usize = 128 << 20;
/// Past this many bytes of answers that wait for an earlier one, only that one's stream is read.
const MOST_ANSWER_BYTES: usize = 64 << 20;

enum Entry {
    Unanswered(Unanswered),
    Answered(Held),
}

pub(super) struct Unanswered {
    pub request: Outgoing,
    /// How often it has met a busy or dying server.
    pub setbacks: u32,
    /// How often it has met a server that had lost its map.
    pub misses: u32,
}

/// Requests are known by their position in the batch.
#[derive(Default)]
pub(super) struct Window {
    entries: VecDeque<Entry>,
    first: u64,
    /// Nothing from here on has been sent.
    fresh: u64,
    to_resend: BTreeSet<u64>,
    request_bytes: usize,
    answer_bytes: usize,
    maps: MapsInUse,
    arena: BytesMut,
}

/// The kept maps of unanswered requests, each of which is in memory once.
#[derive(Default)]
struct MapsInUse {
    /// How many requests each has, by its identity.
    requests: HashMap<usize, usize>,
    bytes: usize,
}

impl MapsInUse {
    fn add(&mut self, map: &KeptMap) {
        let requests = self.requests.entry(map.identity()).or_insert_with(|| {
            self.bytes += map.bytes();
            0
        });
        *requests += 1;
    }

    fn remove(&mut self, map: &KeptMap) {
        let Some(requests) = self.requests.get_mut(&map.identity()) else { return };
        *requests -= 1;
        if *requests == 0 {
            self.requests.remove(&map.identity());
            self.bytes -= map.bytes();
        }
    }

    /// One map, however large, must not narrow the window of its own trips.
    fn counted_bytes(&self) -> usize {
        if self.requests.len() > 1 { self.bytes } else { 0 }
    }
}

impl Window {
    pub fn first(&self) -> u64 {
        self.first
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    #[inline]
    pub fn has_room(&self) -> bool {
        let (count, bytes) = (self.entries.len(), self.request_bytes + self.maps.counted_bytes());
        count < MOST_REQUESTS
            && (bytes < USUAL_BYTES || (count < FEW_REQUESTS && bytes < MOST_BYTES))
    }

    pub fn holds_too_many_answers(&self) -> bool {
        self.answer_bytes > MOST_ANSWER_BYTES
    }

    #[inline]
    pub fn push(&mut self, trip: &mut Trip, recent_maps: &RecentMaps) {
        if let Err(error) = trip.check() {
            let answer = Held::from(Answer { id: take(&mut trip.request.id), result: Err(error) });
            self.answer_bytes += answer.bytes();
            self.entries.push_back(Entry::Answered(answer));
            return self.skip_answered();
        }
        let request =
            Outgoing::new(&mut trip.request, trip.map.take(), recent_maps, &mut self.arena);
        self.request_bytes += request.body.len();
        if let Some(map) = &request.map {
            self.maps.add(map);
        }
        self.entries.push_back(Entry::Unanswered(Unanswered { request, setbacks: 0, misses: 0 }));
    }

    /// It may count a few that were refused without being sent, but only behind one that was not.
    pub fn unsent_count(&self) -> usize {
        self.to_resend.len() + (self.first + self.entries.len() as u64 - self.fresh) as usize
    }

    /// The earliest request that no stream has.
    pub fn next_unsent(&self) -> Option<u64> {
        (self.unsent_count() > 0).then(|| *self.to_resend.first().unwrap_or(&self.fresh))
    }

    /// Notes that [`Self::next_unsent`] has been dealt with.
    pub fn mark_sent(&mut self) {
        if self.to_resend.pop_first().is_none() {
            self.fresh += 1;
            self.skip_answered();
        }
    }

    fn skip_answered(&mut self) {
        while let Some(Entry::Answered(_)) = self.entries.get((self.fresh - self.first) as usize) {
            self.fresh += 1;
        }
    }

    pub fn resend(&mut self, positions: impl IntoIterator<Item = u64>) {
        self.to_resend.extend(positions);
    }

    /// A request that is unsent or in flight.
    pub fn unanswered(&mut self, position: u64) -> &mut Unanswered {
        match &mut self.entries[(position - self.first) as usize] {
            Entry::Unanswered(unanswered) => unanswered,
            Entry::Answered(_) => unreachable!("a request is answered only once"),
        }
    }

    /// Counts one more setback of a request, and returns how many there have been.
    pub fn count_setback(&mut self, position: u64) -> u32 {
        let setbacks = &mut self.unanswered(position).setbacks;
        *setbacks += 1;
        *setbacks
    }

    #[inline]
    pub fn answer(&mut self, position: u64, answer: Held) {
        self.answer_bytes += answer.bytes();
        let entry = &mut self.entries[(position - self.first) as usize];
        if let Entry::Unanswered(Unanswered { request, .. }) = entry {
            self.request_bytes -= request.body.len();
            if let Some(map) = &request.map {
                self.maps.remove(map);
            }
        }
        *entry = Entry::Answered(answer);
    }

    /// Answers a request with an error that came without its id.
    pub fn fail(&mut self, position: u64, error: proto::Error) {
        let id = self.unanswered(position).request.decode::<SolveRequest>().id;
        self.answer(position, Answer { id, result: Err(error) }.into());
    }

    pub fn is_first_answered(&self) -> bool {
        matches!(self.entries.front(), Some(Entry::Answered(_)))
    }

    /// The next answer in order, if it has come.
    #[inline]
    pub fn pop(&mut self) -> Option<Held> {
        if !self.is_first_answered() {
            return None;
        }
        let Entry::Answered(answer) = self.entries.pop_front()? else { return None };
        self.first += 1;
        self.answer_bytes -= answer.bytes();
        Some(answer)
    }
}
