//! A batch: which stream gets which request, and what happens when one is lost.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use bytes::Bytes;
use futures_util::Stream;
use tokio::time::{Instant, Sleep, sleep_until};
use tonic::Status;

use super::answer::{Answer, Held, is_plain_response};
use super::connections::Connections;
use super::kept_map::{Delivery, Withheld};
use super::link::{Event, InFlight, Link, StreamEnd};
use super::recent_maps::RecentMaps;
use super::window::{Unanswered, Window};
use super::{Client, ClientError, Trip, retry};
use crate::proto::{self, Reason, SolveRequest};

/// A maze that has met this many busy or dying servers gets an error of its own.
const MOST_SETBACKS: u32 = 12;
/// A trip whose map has been lost this often takes it along, whatever else is sent.
const MOST_MISSES: u32 = 12;
/// The most requests, and about the most load, that go to one stream before the next is chosen.
const RUN_REQUESTS: usize = 512;
const RUN_LOAD: usize = 72 << 10;
/// Answers given out before the streams are served again, however many more are ready.
const ANSWERS_PER_ROUND: usize = 512;

/// The answers to [`Client::solve_batch`] or [`Client::solve_trips`], as a stream. Dropping it cancels the work.
#[must_use = "a batch does nothing unless it is polled"]
pub struct Batch<S> {
    /// `None` once it has ended.
    requests: Option<Pin<Box<S>>>,
    window: Window,
    connections: Arc<Connections>,
    links: Vec<Link>,
    /// Requests that got `BUSY`, and when to send them again.
    resting: Vec<u64>,
    rested_at: Option<Instant>,
    /// When to stop waiting for a map that is on its way to a server.
    map_due: Option<Instant>,
    recent_maps: Arc<RecentMaps>,
    alarm: Option<Pin<Box<Sleep>>>,
    retry_for: Duration,
    answers_this_round: usize,
    /// Given out after the answers that are ready, and then the batch is over.
    failure: Option<ClientError>,
}

impl<S> std::fmt::Debug for Batch<S> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Batch").field("answered", &self.window.first()).finish_non_exhaustive()
    }
}

impl<S: Stream<Item: Into<Trip>>> Batch<S> {
    pub(super) fn new(client: &Client, requests: S) -> Self {
        Self {
            requests: Some(Box::pin(requests)),
            window: Window::default(),
            connections: client.connections.clone(),
            links: Vec::new(),
            resting: Vec::new(),
            rested_at: None,
            map_due: None,
            recent_maps: client.recent_maps.clone(),
            alarm: None,
            retry_for: client.retry_for,
            answers_this_round: 0,
            failure: None,
        }
    }

    /// Does all that can be done without waiting.
    fn make_progress(&mut self, context: &mut Context<'_>) {
        while self.failure.is_none() {
            self.take_requests(context);
            let had_room = self.window.has_room();
            self.send(context.waker());
            let has_more_to_send = self.receive(context);
            let has_new_room = self.requests.is_some() && self.window.has_room() && !had_room;
            if !has_more_to_send && !has_new_room && !self.has_alarm_rung(context) {
                return;
            }
        }
    }

    fn take_requests(&mut self, context: &mut Context<'_>) {
        while self.window.has_room()
            && let Some(requests) = &mut self.requests
            && let Poll::Ready(request) = requests.as_mut().poll_next(context)
        {
            match request {
                Some(request) => self.window.push(&mut request.into(), &self.recent_maps),
                None => self.requests = None,
            }
        }
    }

    fn send(&mut self, waker: &Waker) {
        self.map_due = None;
        let now = Instant::now();
        if self.rested_at.take_if(|rested_at| *rested_at <= now).is_some() {
            self.window.resend(self.resting.drain(..));
        }
        self.open_links(now);
        self.deal_unsent(waker);
        if self.requests.is_none() && self.window.unsent_count() == 0 && self.resting.is_empty() {
            self.links.iter_mut().for_each(Link::stop_sending);
        }
    }

    /// Gives the unsent requests out in runs, each to the stream that has least to do.
    fn deal_unsent(&mut self, waker: &Waker) {
        // A stream that failed last time must prove itself first, unless there is no other.
        let has_trusted = self.links.iter().any(Link::is_trusted);
        let is_usable = if has_trusted { Link::is_trusted } else { Link::can_send };
        let mut usable: Vec<usize> =
            (0..self.links.len()).filter(|&index| is_usable(&self.links[index])).collect();
        let run = self.window.unsent_count().div_ceil(usable.len().max(1)).min(RUN_REQUESTS);
        while self.window.unsent_count() > 0 {
            usable.sort_by_key(|&index| self.links[index].load());
            if !usable.iter().any(|&index| self.send_run(index, run, waker)) {
                return;
            }
        }
    }

    /// Gives one stream up to `count` unsent requests. Returns whether it could take the first.
    fn send_run(&mut self, index: usize, count: usize, waker: &Waker) -> bool {
        let full_load = self.links[index].load() + RUN_LOAD;
        let mut sent = 0;
        while sent < count
            && self.links[index].load() < full_load
            && let Some(position) = self.window.next_unsent()
            && self.try_send(index, position, waker)
        {
            self.window.mark_sent();
            sent += 1;
        }
        self.links[index].flush();
        sent > 0
    }

    /// Returns false if the request must wait, since its map is on its way to the stream's server.
    fn try_send(&mut self, index: usize, position: u64, waker: &Waker) -> bool {
        let link = &mut self.links[index];
        let server = &link.connection.server;
        let Unanswered { request, misses, .. } = self.window.unanswered(position);
        match request.encode_for(server, *misses >= MOST_MISSES, waker) {
            Ok((encoded, delivery)) => {
                link.push(position, &encoded, delivery);
                true
            }
            Err(Withheld::Refused(error)) => {
                self.window.fail(position, error);
                true
            }
            Err(Withheld::Until(due)) => {
                self.map_due = Some(self.map_due.map_or(due, |other| other.min(due)));
                false
            }
        }
    }

    /// Opens a stream for each unsent request, or all of them once anything has failed.
    fn open_links(&mut self, now: Instant) {
        let mut wanted = self.window.unsent_count();
        if wanted > 0 {
            let known = self.links.len();
            self.links.extend(self.connections.list()[known..].iter().cloned().map(Link::new));
        }
        if wanted > 0 && self.links.iter().any(|link| link.health.is_failing()) {
            wanted = self.links.len();
        }
        let is_ready = |link: &&mut Link| {
            link.is_closed()
                && !link.health.is_refused()
                && link.health.rested_at().is_none_or(|at| at <= now)
        };
        self.links.iter_mut().filter(is_ready).take(wanted).for_each(Link::open);
    }

    /// Returns whether anything happened that calls for another round of sending.
    fn receive(&mut self, context: &mut Context<'_>) -> bool {
        let (unsent, mut has_ended) = (self.window.unsent_count(), false);
        for index in 0..self.links.len() {
            while self.should_read(index)
                && let Poll::Ready(event) = self.links[index].poll(context)
            {
                match event {
                    Event::Opened => {}
                    Event::Reply(sent, reply) => self.on_reply(index, sent, reply, context.waker()),
                    Event::Ended(end) => {
                        self.on_end(index, end);
                        has_ended = true;
                    }
                }
            }
        }
        has_ended || self.window.unsent_count() > unsent
    }

    /// With too many answers waiting, only the stream that they wait for is read.
    fn should_read(&self, index: usize) -> bool {
        let first = self.window.first();
        !self.window.holds_too_many_answers()
            || self.links[index].carries(first)
            || !(self.window.is_first_answered()
                || self.links.iter().any(|link| link.carries(first)))
    }

    #[inline]
    fn on_reply(&mut self, index: usize, sent: InFlight, reply: Bytes, waker: &Waker) {
        let link = &mut self.links[index];
        let brings_id = sent.delivery.as_ref().is_some_and(Delivery::carries_map);
        if brings_id || !is_plain_response(&reply) {
            return self.on_unusual_reply(index, sent, Answer::decode(&reply), waker);
        }
        link.health.recover();
        self.window.answer(sent.position, Held::Encoded(reply));
    }

    fn on_unusual_reply(&mut self, index: usize, sent: InFlight, answer: Answer, waker: &Waker) {
        let InFlight { position, delivery, .. } = sent;
        let Answer { id, mut result } = answer;
        let request = &self.window.unanswered(position).request;
        let is_errand = delivery.as_ref().is_some_and(Delivery::is_errand);
        let id = if is_errand { request.decode::<SolveRequest>().id } else { id };
        match &mut result {
            Ok(response) => {
                request.on_response::<SolveRequest>(delivery, response);
                if is_errand {
                    return self.on_miss(index, position, waker);
                }
            }
            Err(error) => {
                if delivery.is_some_and(|delivery| delivery.failed(error)) {
                    return self.on_miss(index, position, waker);
                }
                if error.known_reason() == Some(Reason::Busy) && self.try_rest(position) {
                    return;
                }
            }
        }
        self.links[index].health.recover();
        self.window.answer(position, Answer { id, result }.into());
    }

    /// Behind a proxy, only the same stream is sure to reach the replica that lacks the map.
    fn on_miss(&mut self, index: usize, position: u64, waker: &Waker) {
        self.window.unanswered(position).misses += 1;
        if self.links[index].can_send() && self.try_send(index, position, waker) {
            self.links[index].flush();
        } else {
            self.window.resend([position]);
        }
    }

    /// Sets a request that got `BUSY` aside for a while, unless that has happened too often.
    fn try_rest(&mut self, position: u64) -> bool {
        let setbacks = self.window.count_setback(position);
        if setbacks < MOST_SETBACKS {
            self.resting.push(position);
            self.rested_at.get_or_insert_with(|| Instant::now() + retry::backoff(setbacks));
        }
        setbacks < MOST_SETBACKS
    }

    fn on_end(&mut self, index: usize, end: StreamEnd) {
        let StreamEnd { status, opened_at, mut unanswered } = end;
        let health = &mut self.links[index].health;
        if opened_at.is_some_and(|opened_at| opened_at.elapsed() >= self.retry_for) {
            health.recover();
        }
        if let Some(error) = retry::final_error(&status)
            && let Some(culprit) = unanswered.pop_front()
        {
            // The server answers all that came before the message that it cannot take.
            health.recover();
            self.window.fail(culprit, error);
        } else if opened_at.is_none() {
            health.fail(&status);
        } else if let Some(suspect) = unanswered.pop_front() {
            health.fail(&status);
            self.blame_for_lost_stream(suspect, &status);
        }
        // In the case that is left, the stream finished or was closed for being idle.
        self.window.resend(unanswered);
        self.give_up_if_no_server_is_left();
    }

    /// A maze that kills every server must not be sent for ever.
    fn blame_for_lost_stream(&mut self, position: u64, status: &Status) {
        if self.window.count_setback(position) < MOST_SETBACKS {
            return self.window.resend([position]);
        }
        let cause = status.message();
        let message = format!("the stream was lost {MOST_SETBACKS} times over this maze: {cause}");
        self.window.fail(position, proto::Error::new(Reason::Busy, message));
    }

    fn give_up_if_no_server_is_left(&mut self) {
        let has_work =
            self.window.unsent_count() > 0 || self.links.iter().any(|link| link.load() > 0);
        if !has_work || self.links.iter().any(Link::is_open) {
            return;
        }
        let links = self.links.iter().map(|link| (&link.connection, &link.health));
        if let Some(failure) = retry::give_up(links, self.retry_for) {
            self.failure = Some(failure);
            self.requests = None;
        }
    }

    /// Sets the alarm for the next thing that waits on the clock.
    fn has_alarm_rung(&mut self, context: &mut Context<'_>) -> bool {
        let is_resting = |link: &&Link| {
            self.window.unsent_count() > 0 && link.is_closed() && !link.health.is_refused()
        };
        let rests = self.links.iter().filter(is_resting).filter_map(|link| link.health.rested_at());
        let due = rests.chain(self.rested_at).chain(self.map_due).min();
        self.alarm = due.map(|time| Box::pin(sleep_until(time)));
        self.alarm.as_mut().is_some_and(|alarm| alarm.as_mut().poll(context).is_ready())
    }
}

impl<S: Stream<Item: Into<Trip>>> Stream for Batch<S> {
    type Item = Result<Answer, ClientError>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let batch = self.get_mut();
        if batch.answers_this_round >= ANSWERS_PER_ROUND || !batch.window.is_first_answered() {
            batch.answers_this_round = 0;
            batch.make_progress(context);
        }
        if let Some(answer) = batch.window.pop() {
            batch.answers_this_round += 1;
            return Poll::Ready(Some(Ok(answer.into_answer())));
        }
        if let Some(failure) = batch.failure.take() {
            (batch.window, batch.links) = (Window::default(), Vec::new());
            (batch.resting, batch.rested_at, batch.map_due) = (Vec::new(), None, None);
            return Poll::Ready(Some(Err(failure)));
        }
        if batch.requests.is_none() && batch.window.is_empty() {
            Poll::Ready(None)
        } else {
            Poll::Pending
        }
    }
}
