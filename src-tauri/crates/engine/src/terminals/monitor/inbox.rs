//! A loop's channel. Output comes in floods, so it is merged, and wakes the loop only if that has asked for it.

use std::collections::VecDeque;
use std::mem::{discriminant, take};
use std::time::Instant;

use belay_activity::Input;
use derive_new::new;
use parking_lot::{Condvar, Mutex};

/// Far more than an agent signals during any snapshot. Beyond it, an event replaces the oldest of its kind.
const MAX_EVENTS: usize = 1024;

#[derive(new)]
pub struct Inbox<Request> {
    #[new(value = "Mutex::new(Queues::new(false))")]
    queues: Mutex<Queues<Request>>,
    #[new(default)]
    changed: Condvar,
}

#[derive(new)]
struct Queues<Request> {
    #[new(default)]
    events: VecDeque<(Instant, Input)>,
    #[new(default)]
    requests: VecDeque<Request>,
    #[new(default)]
    interest: Interest,
    is_closed: bool,
}

/// Which of the frequent events end a wait.
#[derive(Default, Clone, Copy)]
pub struct Interest {
    pub output_from: Option<Instant>,
    pub keys: bool,
}

impl Interest {
    fn covers(self, (at, input): &(Instant, Input)) -> bool {
        match input {
            Input::Output => self.output_from.is_some_and(|from| *at >= from),
            Input::ExpectEcho => self.keys,
            _ => true,
        }
    }
}

impl<Request> Inbox<Request> {
    pub fn post(&self, input: Input) {
        let Queues { events, interest, .. } = &mut *self.queues.lock();
        let is_alike = |(_, other): &(_, Input)| discriminant(other) == discriminant(&input);
        if matches!(input, Input::Output | Input::ExpectEcho) && events.back().is_some_and(is_alike)
        {
            events.pop_back();
        } else if events.len() >= MAX_EVENTS {
            events.iter().position(is_alike).and_then(|oldest| events.remove(oldest));
        }
        let event = (Instant::now(), input);
        if interest.covers(&event) {
            self.changed.notify_one();
        }
        events.push_back(event);
    }

    pub fn send(&self, request: Request) {
        let mut queues = self.queues.lock();
        if !queues.is_closed {
            queues.requests.push_back(request);
            self.changed.notify_one();
        }
    }

    pub fn take_events(&self) -> VecDeque<(Instant, Input)> {
        take(&mut self.queues.lock().events)
    }

    pub fn next_request(&self) -> Option<Request> {
        self.queues.lock().requests.pop_front()
    }

    pub fn wait(&self, interest: Interest, deadline: Option<Instant>) {
        let mut queues = self.queues.lock();
        queues.interest = interest;
        let is_empty = |it: &mut Queues<_>| {
            it.requests.is_empty() && !it.events.iter().any(|event| interest.covers(event))
        };
        match deadline {
            Some(deadline) => _ = self.changed.wait_while_until(&mut queues, is_empty, deadline),
            None => self.changed.wait_while(&mut queues, is_empty),
        }
    }

    /// Drops the requests, which ends their callers' wait.
    pub fn close(&self) {
        let _dropped_after_the_lock =
            std::mem::replace(&mut *self.queues.lock(), Queues::new(true));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_stays_small_and_pushes_out_no_event_of_another_kind() {
        let inbox = Inbox::<()>::new();
        inbox.post(Input::Escape("done".into()));
        (0..10_000).for_each(|_| inbox.post(Input::Output));
        assert_eq!(inbox.queues.lock().events.len(), 2);
        (0..10_000).for_each(|count| inbox.post(Input::Title(count.to_string())));
        let events = inbox.take_events();
        assert_eq!(events.len(), MAX_EVENTS);
        assert!(matches!(&events[0].1, Input::Escape(_)));
        assert!(matches!(&events[MAX_EVENTS - 1].1, Input::Title(title) if title == "9999"));
    }
}
