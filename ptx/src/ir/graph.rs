//! Searches and sets over numbered nodes.

/// The nodes below `count` that the roots lead to, each after all that it leads to, but for cycles.
pub fn postorder(
    roots: impl IntoIterator<Item = usize>,
    count: usize,
    mut successors: impl FnMut(usize) -> Vec<usize>,
) -> Vec<usize> {
    let (mut order, mut is_seen) = (Vec::new(), vec![false; count]);
    let mut path = vec![(None, roots.into_iter().collect::<Vec<_>>().into_iter())];
    while let Some((node, rest)) = path.last_mut() {
        if let Some(next) = rest.find(|&next| !is_seen[next]) {
            is_seen[next] = true;
            path.push((Some(next), successors(next).into_iter()));
        } else {
            order.extend(*node);
            path.pop();
        }
    }
    order
}

/// Disjoint sets, each named by its root.
pub struct Forest {
    parents: Vec<usize>,
}

impl Forest {
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count).collect() }
    }

    pub fn root(&mut self, mut node: usize) -> usize {
        while self.parents[node] != node {
            self.parents[node] = self.parents[self.parents[node]];
            node = self.parents[node];
        }
        node
    }

    /// Puts the set of one root into that of another.
    pub fn link(&mut self, root: usize, into: usize) {
        self.parents[root] = into;
    }
}
