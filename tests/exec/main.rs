//! `warplift exec`, on small C programs that drive corpus cubins as nvcc's output would.
#![cfg(all(feature = "exec", target_os = "linux"))]

mod api;
mod capture;
mod host;
mod linking;
mod nvcc;
mod process;
mod programs;
mod source;
