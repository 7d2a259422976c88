//! Events: a program's view of a command's progress.

use std::sync::Arc;

use super::context::Context;
use super::object::{Identity, object};
use super::progress::Progress;
use super::queue::{PROFILING, Queue};

/// `cl_command_type`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CommandType {
    Kernel = 0x11f0,
    Task,
    ReadBuffer = 0x11f3,
    WriteBuffer,
    CopyBuffer,
    ReadImage,
    WriteImage,
    CopyImage,
    CopyImageToBuffer,
    CopyBufferToImage,
    MapBuffer,
    MapImage,
    Unmap,
    Marker,
    ReadBufferRect = 0x1201,
    WriteBufferRect,
    CopyBufferRect,
    User,
    Barrier,
    Migrate,
    FillBuffer,
    FillImage,
}

pub(crate) struct Event {
    identity: Identity,
    pub context: Arc<Context>,
    /// A user event has none.
    pub queue: Option<Arc<Queue>>,
    pub command: CommandType,
    pub is_profiled: bool,
    pub progress: Arc<Progress>,
}
object!(Event, INVALID_EVENT, "event");

impl Event {
    pub fn of_command(queue: Arc<Queue>, command: CommandType, progress: Arc<Progress>) -> Event {
        let (context, is_profiled) = (queue.context.clone(), queue.has(PROFILING));
        Event { identity: Identity::new(), context, queue: Some(queue), command, is_profiled, progress }
    }

    pub fn of_user(context: Arc<Context>) -> Event {
        let (identity, progress) = (Identity::new(), Progress::new());
        Event { identity, context, queue: None, command: CommandType::User, is_profiled: false, progress }
    }
}
