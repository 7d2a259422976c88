//! Samplers.

use super::{call, create};
use crate::abi::{Bool, Handle, Out};
use crate::error::Status;
use crate::info::Info;
use crate::model::context::Context;
use crate::model::object::{Identity, Object};
use crate::model::sampler::{Addressing, Filter, Sampler};

constants! {
    enum Query: "a sampler query" { References = 0x1150, Context, Normalized, Addressing, Filter }
}

counted!(Sampler, clRetainSampler, clReleaseSampler);

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clCreateSampler(
    context: Handle,
    normalized: Bool,
    addressing: u32,
    filter: u32,
    status: Out<Status>,
) -> Handle {
    create("clCreateSampler", status, || {
        let (context, normalized) = (Context::find(context)?, normalized != 0);
        let (addressing, filter) = (Addressing::parse(addressing)?, Filter::parse(filter)?);
        Ok(Sampler { identity: Identity::new(), context, normalized, addressing, filter }.publish())
    })
}

#[unsafe(no_mangle)]
pub(crate) extern "system" fn clGetSamplerInfo(
    sampler: Handle,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> Status {
    call("clGetSamplerInfo", || {
        let sampler = Sampler::find(sampler)?;
        let info: Info = match Query::parse(query)? {
            Query::References => sampler.references().into(),
            Query::Context => sampler.context.handle().into(),
            Query::Normalized => sampler.normalized.into(),
            Query::Addressing => (sampler.addressing as u32).into(),
            Query::Filter => (sampler.filter as u32).into(),
        };
        info.give(room, value, size)
    })
}
