//! Where a block sends its lanes, and which of them run next.

use super::{Planner, State};
use crate::analyze::VarSet;
use crate::jit::graph::NodeId;
use crate::jit::mir::{Class, Op, Region};
use crate::jit::translate::{Translation, Way};

/// Some of a block's active lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::jit) enum Part {
    /// Those that take one of its side exits.
    Exit(usize),
    /// Those that come to its last branch.
    Rest,
    /// Of those, the ones in which its condition holds, and the others.
    Taken,
    Untaken,
}

pub(in crate::jit) struct Edge {
    /// What any lane will read.
    pub carried: VarSet,
    /// The lanes that take it, if they are known.
    pub active: Option<u32>,
    /// Moves values to the shapes that the target expects.
    pub conversion: Region,
}

#[derive(Default)]
pub(in crate::jit) struct Route {
    pub sent: Vec<(Part, NodeId)>,
    /// Whether any of the lanes may finish instead.
    pub lanes_finish: bool,
    /// The nodes that may have lanes, in the order they run.
    pub queue: Vec<NodeId>,
    /// One for each place in `queue` that can be the first with lanes. Unless lanes finish, the last has some if no
    /// other has.
    pub edges: Vec<Edge>,
}

pub(in crate::jit) enum Ending {
    One(Route),
    /// The first if the branch's condition holds in every lane that comes to it, else the second.
    Either([Route; 2]),
}

impl Ending {
    pub fn routes(&self) -> &[Route] {
        match self {
            Ending::One(route) => std::slice::from_ref(route),
            Ending::Either(routes) => routes,
        }
    }

    pub fn routes_mut(&mut self) -> &mut [Route] {
        match self {
            Ending::One(route) => std::slice::from_mut(route),
            Ending::Either(routes) => routes,
        }
    }
}

impl Planner<'_> {
    /// Every active lane goes to one node.
    pub(super) fn jump(&self, head: NodeId, state: &State, to: NodeId) -> Ending {
        let way = Way { to: Some(to), needs: self.graph.nodes[to].live[0].vars };
        Ending::One(self.route(head, state, &[(Part::Rest, way)]))
    }

    /// How a region ends, now that the passes have shown what is known of its exits and its branch.
    pub(super) fn ending(&self, state: &State, translation: &Translation) -> Ending {
        let Translation { ref region, ref nodes, ref exits, sides: [taken, untaken], together, .. } = *translation;
        let masks = region.ops().filter_map(|op| if let Op::Exit(lanes) = *op { Some(lanes) } else { None });
        let open = masks.zip(exits).enumerate().filter(|(_, (lanes, _))| region.constant(*lanes) != Some(0));
        let exits: Vec<_> = open.map(|(at, (_, &way))| (Part::Exit(at), way)).collect();
        let route = |last: &[(Part, Way)]| self.route(nodes[0], state, &[&exits, last].concat());
        let condition =
            region.ops().find_map(|op| if let Op::Branch(condition) = *op { Some(condition) } else { None });
        let condition = region[condition.expect("a translation ends with a branch")];
        match condition.op {
            Op::Lanes(0) => Ending::One(route(&[(Part::Rest, untaken)])),
            Op::Lanes(u32::MAX) => Ending::One(route(&[(Part::Rest, taken)])),
            _ if taken.to == untaken.to => Ending::One(route(&[(Part::Rest, taken)])),
            _ if together || condition.class == Class::Uniform => {
                Ending::Either([taken, untaken].map(|way| route(&[(Part::Rest, way)])))
            }
            _ => {
                let mut route = route(&[(Part::Taken, taken), (Part::Untaken, untaken)]);
                if let (Op::Lanes(holds), true) = (condition.op, exits.is_empty()) {
                    self.settle_lanes(state, &mut route, holds);
                }
                Ending::One(route)
            }
        }
    }

    /// Notes the lanes on each side of a branch whose condition is a constant.
    fn settle_lanes(&self, state: &State, route: &mut Route, holds: u32) {
        // An idle lane takes a neighbour's address, which must have the same base.
        let known = state.active.or(state.is_full().then(|| self.cx.patterns.present()));
        let Some(active) = known.filter(|_| self.cx.patterns.groups == 1) else { return };
        for &(part, to) in route.sent.iter().filter(|(_, to)| !state.waiting.contains(to)) {
            let lanes = active & if part == Part::Taken { holds } else { !holds };
            let edge = route.edges.iter_mut().zip(&route.queue).find(|(_, id)| **id == to);
            edge.into_iter().for_each(|(edge, _)| edge.active = Some(lanes).filter(|&lanes| lanes != 0));
        }
    }

    fn route(&self, head: NodeId, state: &State, ways: &[(Part, Way)]) -> Route {
        let sent: Vec<_> = ways.iter().filter_map(|&(part, way)| Some((part, way.to?))).collect();
        let mut queue = self.in_waiting_order(state.waiting.iter().copied().chain(sent.iter().map(|&(_, to)| to)));
        queue.reverse();
        let lanes_finish = sent.len() < ways.len();
        let last_sent = queue.iter().rposition(|id| sent.iter().any(|(_, to)| to == id));
        let count = last_sent.filter(|_| !lanes_finish).map_or(queue.len(), |last| last + 1);

        let (mut edges, mut carried) = (Vec::new(), self.graph.callers_need);
        for (at, &id) in queue.iter().enumerate().rev() {
            ways.iter().filter(|(_, way)| way.to == Some(id)).for_each(|(_, way)| carried |= way.needs);
            if state.waiting.contains(&id) {
                carried |= self.graph.needed_at(id, head);
            }
            edges.extend((at < count).then(|| Edge { carried, active: None, conversion: Region::default() }));
        }
        edges.reverse();
        Route { sent, lanes_finish, queue, edges }
    }
}
