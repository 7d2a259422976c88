//! What is past a card's limits is refused, with the limit and a card that would do.

use crate::support::Code::{Fermi, Tesla};
use crate::support::{Rig, assert_says};
use warplift_jit_runtime::{Error, Launch, Limit, Profile, Result};

#[track_caller]
fn refused<T: std::fmt::Debug>(outcome: Result<T>, limit: Limit, parts: &[&str]) -> Option<&'static Profile> {
    let Err(Error::Limit(exceeded)) = &outcome else { panic!("expected a limit, and got {outcome:?}") };
    assert_eq!(exceeded.limit, limit);
    assert_says(exceeded, parts);
    exceeded.alternative
}

#[test]
fn a_launch_at_each_limit_runs_and_one_past_it_does_not() {
    let mut rig = Rig::new(Tesla("NOP"), |_| ());
    rig.launch(1, 512).unwrap();
    let card = refused(rig.launch(1, 513), Limit::Block, &["513×1×1", "gtx280's limit of 512×512×64", "would do"]);
    assert!(card.unwrap().threads_per_block >= 513);
    assert!(refused(rig.launch(1, 1025), Limit::Block, &["no card of Warplift's would do"]).is_none());
    refused(rig.launch(65536, 1), Limit::Grid, &["65535×65535×1"]);
    refused(rig.launch(0, 1), Limit::Grid, &["no blocks"]);
    let deep = Launch::new([1, 1, 2], [1; 3]).pointer(rig.out).pointer(rig.input);
    assert!(refused(rig.device.launch(&rig.kernel, &deep), Limit::Grid, &["1×1×2"]).unwrap().is_fermi());
    rig.device.launch(&rig.kernel, &rig.request(1, 1).shared(16384 - 288)).unwrap();
    let greedy = rig.request(1, 1).shared(16385 - 288);
    refused(rig.device.launch(&rig.kernel, &greedy), Limit::SharedMemory, &["16385 bytes of shared memory", "16384"]);
    assert_eq!(rig.device.totals().launches, 2);
}

#[test]
fn the_card_that_would_do_is_of_the_same_generation_if_there_is_one() {
    let mut rig = Rig::on(Profile::named("8800gtx").unwrap(), Tesla(".registers 32"), |_| ());
    rig.launch(1, 256).unwrap();
    let card = refused(rig.launch(1, 512), Limit::Registers, &["16384 registers", "8192"]).unwrap();
    Rig::on(card, Tesla(".registers 32"), |_| ()).launch(1, 512).unwrap();
    let card = refused(rig.device.allocate(2 << 30), Limit::Memory, &["2147483648 bytes", "8800gtx"]).unwrap();
    assert!(!card.is_fermi() && card.memory > 2 << 30);
}

#[test]
fn the_gtx_295_has_its_published_figures() {
    let card = Profile::named("gtx295").unwrap();
    assert_eq!((card.sm, card.multiprocessors, card.memory), (13, 30, 938_803_200));
    assert_eq!((card.shared_memory, card.registers, card.threads_per_block), (16_384, 16_384, 512));
    assert_eq!((card.block, card.grid, card.texture_alignment), ([512, 512, 64], [65_535, 65_535, 1], 256));
    let multiprocessors = ["gtx470", "gtx480", "gtx580"].map(|name| Profile::named(name).unwrap().multiprocessors);
    assert_eq!(multiprocessors, [14, 15, 16]);
}

#[test]
fn wrong_arguments_and_modules_are_named() {
    let (mut rig, mut tesla) = (Rig::new(Fermi("NOP"), |_| ()), Rig::new(Tesla("NOP"), |_| ()));
    let one = Launch::new([1; 3], [1; 3]).pointer(rig.out);
    assert_says(rig.device.launch(&rig.kernel, &one).unwrap_err(), &["takes 2 arguments, but was given 1"]);
    assert_says(rig.device.launch(&rig.kernel, &one.arg(1.0f64)).unwrap_err(), &["4 bytes as argument 2", "given 8"]);
    assert_says(tesla.device.launch(&rig.kernel, &rig.request(1, 1)).unwrap_err(), &["another device"]);
    assert_says(
        tesla.device.load(rig.kernel.module().module().clone()).unwrap_err(),
        &["can't run code for sm_20", "would do"],
    );
    rig.device.unload(rig.kernel.module()).unwrap();
    assert_says(rig.launch(1, 1).unwrap_err(), &["unloaded"]);
}
