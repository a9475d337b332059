//! Breadth-first search of the portal graph.

/// Returns the groups in layers, by their number of portals from the `start` groups. Each later layer is sorted.
///
/// `neighbours` lists the groups that each group's portals lead to. Groups that cannot be reached are in no layer.
pub fn layers(neighbours: &[Vec<usize>], start: Vec<usize>) -> Vec<Vec<usize>> {
    let mut is_reached = vec![false; neighbours.len()];
    for &group in &start {
        is_reached[group] = true;
    }
    let mut layers = Vec::new();
    let mut layer = start;
    while !layer.is_empty() {
        let mut next = Vec::new();
        for &neighbour in layer.iter().flat_map(|&group| &neighbours[group]) {
            if !is_reached[neighbour] {
                is_reached[neighbour] = true;
                next.push(neighbour);
            }
        }
        next.sort_unstable();
        layers.push(layer);
        layer = next;
    }
    layers
}
