//! Help for a name that was mistyped.

use crate::scene::Error;

/// An error for an unknown `what`, with the nearest known name if one is near, or else all of a few.
pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    const FEW: usize = 12;
    let known: Vec<&str> = known.into_iter().collect();
    let typed = name.to_lowercase();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let without_prefix = candidate.split_once('.').map_or(&*candidate, |(_, rest)| rest);
        strsim::jaro_winkler(&typed, &candidate).max(strsim::jaro_winkler(&typed, without_prefix))
    };
    let nearest = known.iter().rev().map(|name| (likeness(name), name)).max_by(|a, b| a.0.total_cmp(&b.0));
    let hint = match nearest {
        Some((likeness, nearest)) if likeness >= 0.8 => format!("; did you mean `{nearest}`?"),
        Some(_) if known.len() <= FEW => format!("; expected one of {}", known.join(", ")),
        Some((_, nearest)) => format!("; the nearest is `{nearest}`"),
        None => String::new(),
    };
    Error::invalid_option(format!("unknown {what} `{name}`{hint}"))
}

/// The value that goes with `name`, whatever its letter case.
pub fn choose<T: Copy>(what: &str, name: &str, choices: &[(&str, T)]) -> Result<T, Error> {
    let chosen = choices.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
    chosen.map(|&(_, value)| value).ok_or_else(|| unknown(what, name, choices.iter().map(|&(known, _)| known)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_near_name_is_suggested_and_a_far_one_gets_the_list() {
        let message = |name| unknown("key", name, ["ta.profile", "ta.palette"]).to_string();
        assert_eq!(message("ta.profil"), "unknown key `ta.profil`; did you mean `ta.profile`?");
        assert_eq!(message("palette"), "unknown key `palette`; did you mean `ta.palette`?");
        assert_eq!(message("zzz"), "unknown key `zzz`; expected one of ta.profile, ta.palette");
    }
}
