//! Events, which measure the host's time less what went on loading and compiling, or else the card's estimated time.

use std::time::{Duration, Instant};

use warplift_driver::estimate::card_clock;

use super::{Api, Runtime, stream};
use crate::abi::{Handle, Out};
use crate::error::{Error, Status, require};
use crate::model::context;
use crate::model::table::Table;

const DISABLE_TIMING: u32 = 0x02;
const INTERPROCESS: u32 = 0x04;

#[derive(Clone, Copy)]
pub(super) struct Event {
    flags: u32,
    recorded: Option<Moment>,
}

#[derive(Clone, Copy)]
struct Moment {
    host: Instant,
    /// The context's overhead until then.
    overhead: Duration,
    card: Option<Duration>,
}

impl Moment {
    fn since(self, earlier: Moment) -> Duration {
        match self.card.zip(earlier.card) {
            Some((now, then)) => now.saturating_sub(then),
            None => (self.host - earlier.host).saturating_sub(self.overhead - earlier.overhead),
        }
    }
}

pub(super) static EVENTS: Table<Event> = Table::new();

pub(crate) extern "C" fn create(out: Out<Handle>) -> Status {
    create_with_flags::<Runtime>(out, 0)
}

pub(crate) extern "C" fn create_with_flags<A: Api>(out: Out<Handle>, flags: u32) -> Status {
    A::in_context(|context| {
        let valid = flags < 0x08 && flags & (INTERPROCESS | DISABLE_TIMING) != INTERPROCESS;
        out.check().and(require(valid, Error::InvalidValue)).and_then(|()| context.synchronize())?;
        stream::give_handle(&out, EVENTS.insert(context.id, Event { flags, recorded: None }))
    })
}

pub(crate) extern "C" fn destroy<A: Api>(event: Handle) -> Status {
    A::call(|| EVENTS.remove(event).map(drop))
}

pub(crate) extern "C" fn record<A: Api>(event: Handle, stream: Handle) -> Status {
    A::in_context(|current| {
        let (owner, _) = EVENTS.entry(event)?;
        require(owner == stream::owner(current, stream)?, Error::InvalidHandle)?;
        let now = context::find(owner)?.enter(|state| {
            Ok(Moment { host: Instant::now(), overhead: state.overhead, card: card_clock(&state.device) })
        })?;
        EVENTS.update(event, |event| {
            event.recorded = Some(now);
            Ok(())
        })
    })
}

/// Also `…Query`: an event has always happened.
pub(crate) extern "C" fn synchronize<A: Api>(event: Handle) -> Status {
    A::call(|| context::find(EVENTS.entry(event)?.0)?.synchronize())
}

pub(crate) extern "C" fn elapsed_time<A: Api>(milliseconds: Out<f32>, start: Handle, end: Handle) -> Status {
    A::call(|| {
        let (owner, start) = EVENTS.entry(start)?;
        let time =
            |event: Event| event.recorded.filter(|_| event.flags & DISABLE_TIMING == 0).ok_or(Error::InvalidHandle);
        let (start, end) = (time(start)?, time(EVENTS.get_in(owner, end)?)?);
        let ((early, late), sign) = if start.host <= end.host { ((start, end), 1e3) } else { ((end, start), -1e3) };
        // Programs divide by the result, and a card's clock ticks about this often.
        let between = late.since(early).max(Duration::from_nanos(500));
        milliseconds.set(if start.host == end.host { 0.0 } else { between.as_secs_f32() * sign })
    })
}
