//! What every `clEnqueue…` function shares: the queue, the wait list and the event.

use std::sync::Arc;

use crate::abi::{Bool, Handle, In, Out};
use crate::error::{Code, Result};
use crate::model::event::{CommandType, Event};
use crate::model::memory::Memory;
use crate::model::object::Object;
use crate::model::progress::{COMPLETE, Progress, Work};
use crate::model::queue::{Fence, Queue};
use crate::model::transfer::Transfer;

/// A command that is yet to be described.
pub(super) struct Enqueue {
    pub queue: Arc<Queue>,
    waits: Vec<Arc<Event>>,
    event: Out<Handle>,
    blocking: bool,
}

impl Enqueue {
    pub fn new(queue: Handle, count: u32, waits: In<Handle>, event: Out<Handle>) -> Result<Enqueue> {
        let queue = Queue::find(queue)?;
        let events = waits.list(count, "event_wait_list");
        let events = events.and_then(|handles| handles.into_iter().map(Event::find).collect::<Result<Vec<_>>>());
        let events = events.map_err(|error| error.with_code(Code::INVALID_EVENT_WAIT_LIST))?;
        events.iter().try_for_each(|event| queue.context.owns(&event.context, Event::NOUN))?;
        Ok(Enqueue { queue, waits: events, event, blocking: false })
    }

    pub fn blocking(self, blocking: Bool) -> Enqueue {
        Enqueue { blocking: blocking != 0, ..self }
    }

    pub fn memory(&self, handle: Handle) -> Result<Arc<Memory>> {
        self.own(Memory::find(handle)?)
    }

    pub fn buffer(&self, handle: Handle) -> Result<Arc<Memory>> {
        self.own(Memory::find_buffer(handle)?)
    }

    fn own(&self, memory: Arc<Memory>) -> Result<Arc<Memory>> {
        self.queue.context.owns(&memory.context, Memory::NOUN).map(|()| memory)
    }

    pub fn work(self, command: CommandType, work: Work) -> Result<()> {
        self.submit(command, Fence::default(), work)
    }

    /// A copy, if there is one to make. `objects` stay alive until it has run.
    pub fn transfer(self, command: CommandType, transfer: Option<Transfer>, objects: Vec<Arc<Memory>>) -> Result<()> {
        self.work(
            command,
            Box::new(move |gpu| {
                let _alive = &objects;
                transfer.iter().try_for_each(|transfer| transfer.run(&mut gpu.device)).map(|()| None)
            }),
        )
    }

    /// A marker or a barrier, which follows its wait list or, if that is empty, every earlier command.
    pub fn fence(self, command: CommandType) -> Result<()> {
        let fence = Fence { follows_all: self.waits.is_empty(), precedes_all: command == CommandType::Barrier };
        self.submit(command, fence, Box::new(|_| Ok(None)))
    }

    fn submit(self, command: CommandType, fence: Fence, mut work: Work) -> Result<()> {
        let (progress, events) = (Progress::new(), self.waits);
        let waits: Vec<_> = events.iter().map(|event| event.progress.clone()).collect();
        // A program may release a user event that a command waits for, and set it afterwards.
        let work: Work = Box::new(move |gpu| {
            let _alive = &events;
            work(gpu)
        });
        self.queue.add(&progress, &waits, fence, work);
        if self.blocking && progress.wait() != COMPLETE {
            let waited_well = waits.iter().all(|earlier| earlier.status() == COMPLETE);
            require!(waited_well, EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an event in the wait list failed");
            return self.queue.context.check();
        }
        if !self.event.is_null() {
            self.event.set(Event::of_command(self.queue, command, progress).publish());
        }
        Ok(())
    }
}

/// Three sizes or coordinates.
pub(super) type Triple = In<[usize; 3]>;

pub(super) fn triple(pointer: Triple, name: &str) -> Result<[u64; 3]> {
    Ok(pointer.get(name)?.map(|number| number as u64))
}

/// The address of the program's memory for a copy.
pub(super) fn host_address(pointer: In<u8>) -> Result<u64> {
    require!(!pointer.is_null(), INVALID_VALUE, "`ptr` is NULL");
    Ok(pointer.address())
}
