//! The portal graph, in breadth-first layers.

/// `neighbours` has the groups beyond each group's portals. Those that cannot be reached are in no layer.
pub fn layers(neighbours: &[Vec<usize>], first: Vec<usize>) -> Vec<Vec<usize>> {
    let mut is_reached = vec![false; neighbours.len()];
    first.iter().for_each(|&group| is_reached[group] = true);
    let next = |layer: &Vec<usize>| {
        let beyond = layer.iter().flat_map(|&group| &neighbours[group]).copied();
        let mut next: Vec<usize> = beyond.filter(|&group| !std::mem::replace(&mut is_reached[group], true)).collect();
        next.sort_unstable();
        Some(next)
    };
    std::iter::successors(Some(first), next).take_while(|layer| !layer.is_empty()).collect()
}
