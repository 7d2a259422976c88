//! Merges the values that copies link, so that the copies vanish.

use super::constraints::Constraints;
use super::ranges::{Life, Point, Ranges};
use crate::ir::{Class, Function, Value};
use smallvec::{SmallVec, smallvec};
use std::cmp::Reverse;

/// A value in a group.
#[derive(Clone, Copy)]
pub struct Member {
    pub value: Value,
    pub lane: usize,
    pub is_brief: bool,
}

/// Values that get consecutive registers, one for each lane.
#[derive(Default)]
pub struct Group {
    pub lanes: SmallVec<[Ranges; 2]>,
    pub members: SmallVec<[Member; 2]>,
    pub fixed: Option<u32>,
    /// The copies that are left between a lane and a value outside.
    pub wishes: Vec<(usize, Value)>,
    weight: f32,
}

impl Group {
    pub fn alignment(&self) -> usize {
        self.lanes.len().next_power_of_two()
    }

    pub fn can_spill(&self) -> bool {
        self.members.iter().any(|member| !member.is_brief)
    }

    pub fn start(&self) -> Option<Point> {
        self.lanes.iter().filter_map(Ranges::start).min()
    }

    /// How much it gains from its registers, for the time that it holds them.
    pub fn density(&self) -> f32 {
        self.weight / self.lanes.iter().map(Ranges::length).sum::<u32>() as f32
    }
}

struct Coalescer {
    /// At first, one for each value.
    groups: Vec<Group>,
    /// The group and the lane of each value.
    homes: Vec<(usize, usize)>,
}

pub fn coalesce(function: &Function, class: Class, constraints: &Constraints, lives: Vec<Life>) -> Vec<Group> {
    let alone = |(Life { ranges, weight }, value): (Life, Value)| {
        let member = Member { value, lane: 0, is_brief: constraints.brief.contains(&value) };
        Group { lanes: smallvec![ranges], members: smallvec![member], weight, ..Group::default() }
    };
    let groups: Vec<Group> = lives.into_iter().zip((0..).map(Value)).map(alone).collect();
    let mut coalescer = Coalescer { homes: (0..groups.len()).map(|group| (group, 0)).collect(), groups };
    if class == Class::Word {
        for vector in &constraints.vectors {
            coalescer.groups[vector[0].index()].lanes.resize(vector.len(), Ranges::default());
            (1..vector.len()).for_each(|lane| coalescer.merge(vector[0].index(), vector[lane].index(), lane));
        }
        constraints.fixed.iter().for_each(|&(value, register)| coalescer.groups[value.index()].fixed = Some(register));
    }
    let mut blocks: Vec<_> = function.blocks.iter().collect();
    blocks.sort_by_key(|block| Reverse(block.depth));
    let copies = blocks
        .iter()
        .flat_map(|block| &block.insts)
        .filter_map(|inst| Some([inst.dsts.first().copied()?, inst.copied()?]));
    let left: Vec<_> = copies.filter(|&[dst, src]| function.class(dst) == class && !coalescer.join(dst, src)).collect();
    for (value, other) in left.into_iter().flat_map(|[dst, src]| [(dst, src), (src, dst)]) {
        let (group, lane) = coalescer.homes[value.index()];
        coalescer.groups[group].wishes.push((lane, other));
    }
    coalescer.groups.retain(|group| group.start().is_some());
    coalescer.groups
}

impl Coalescer {
    /// Puts two values in one lane of one group if it can, and says whether they are.
    fn join(&mut self, a: Value, b: Value) -> bool {
        let mut homes = [a, b].map(|value| self.homes[value.index()]);
        homes.sort_by_key(|&(group, _)| (self.groups[group].lanes.len(), self.groups[group].members.len()));
        let [(guest, guest_lane), (host, host_lane)] = homes;
        let Some(offset) = host_lane.checked_sub(guest_lane).filter(|_| guest != host) else {
            return homes[0] == homes[1];
        };
        let (inner, outer) = (&self.groups[guest], &self.groups[host]);
        let fits = offset % inner.alignment() == 0
            && offset + inner.lanes.len() <= outer.lanes.len()
            && inner.fixed.or(outer.fixed).is_none()
            && !inner.lanes.iter().zip(&outer.lanes[offset..]).any(|(a, b)| a.conflicts(b));
        if fits {
            self.merge(host, guest, offset);
        }
        fits
    }

    fn merge(&mut self, host: usize, guest: usize, offset: usize) {
        let (guest, outer) = (std::mem::take(&mut self.groups[guest]), &mut self.groups[host]);
        outer.lanes[offset..].iter_mut().zip(guest.lanes).for_each(|(lane, ranges)| lane.merge(ranges));
        outer.weight += guest.weight;
        for member in guest.members {
            self.homes[member.value.index()] = (host, member.lane + offset);
            outer.members.push(Member { lane: member.lane + offset, ..member });
        }
    }
}
