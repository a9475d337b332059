//! Composes a loaded model as a shot asks.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{LoadedModel, Shot};
use crate::compose::clip_lookup::{self, ClipSelection};
use crate::compose::{Attachment, Composite, Cut, Member};
use crate::scene::{Model, Result, WarningKind, Warnings};

/// A model as a shot shows it.
#[derive(Clone)]
pub struct Composed {
    pub model: Arc<dyn Model>,
    /// The index of the clip that was cut for each text of the shot.
    cuts: BTreeMap<String, usize>,
}

impl Composed {
    pub fn new(loaded: &LoadedModel, shot: &Shot, warnings: &Arc<Warnings>) -> Result<Self> {
        // A format may have to pose a model to find its axes and its idle clip, which most shots need not wait for here.
        if !shot.composition.changes_parts() && clip_texts(&*loaded.model, shot).is_empty() {
            return Ok(Self::plain(Arc::clone(&loaded.model)));
        }
        let host = Member { axes: shot.axes_of(&*loaded.model), ..member(loaded) };
        let attachments = loaded.attached.iter().zip(&shot.composition.attachments);
        let guests = attachments.map(|(loaded, attachment)| guest(loaded, attachment)).collect::<Result<_>>()?;
        Self::of_members(host, guests, shot, warnings).map_err(|error| error.in_file(&loaded.path))
    }

    /// Wraps a model that needs no composing.
    pub fn plain(model: Arc<dyn Model>) -> Self {
        Self { model, cuts: BTreeMap::new() }
    }

    fn of_members(host: Member, guests: Vec<Member>, shot: &Shot, warnings: &Arc<Warnings>) -> Result<Self> {
        let mut cuts = Vec::new();
        let mut indices = BTreeMap::new();
        let own_count = host.model.clip_names().len();
        let mut aliases = shot.clip_aliases.clone();
        for written in clip_texts(&*host.model, shot) {
            if !indices.contains_key(written)
                && let Some(cut) = Cut::parse(&*host.model, written, &aliases, warnings)?
            {
                indices.insert(written.to_owned(), own_count + cuts.len());
                cuts.push(cut);
                // Later items of the list can use the name.
                if let Some((name, chain)) = written.split_once('=') {
                    aliases.insert(name.trim().to_owned(), chain.to_owned());
                }
            }
        }
        if cuts.is_empty() && !shot.composition.changes_parts() {
            return Ok(Self::plain(host.model));
        }
        Ok(Self { model: Arc::new(Composite::new(host, guests, &shot.composition, cuts, warnings)?), cuts: indices })
    }

    /// Returns the clip that was cut for a text of the shot, if it describes one.
    pub fn cut(&self, written: &str) -> Option<usize> {
        self.cuts.get(written.trim()).copied()
    }

    /// Finds the clip that a text of the shot stands for.
    pub fn find_clip(&self, shot: &Shot, written: &str) -> Option<ClipSelection> {
        let own = || clip_lookup::find(&*self.model, shot.resolve_clip_alias(written));
        self.cut(written).map(ClipSelection::Clip).or_else(own)
    }
}

/// Returns the items of the shot's list of clips and, if one is a glob, the plan's names, which that may match.
fn clip_texts<'s>(model: &dyn Model, shot: &'s Shot) -> Vec<&'s str> {
    let Some(list) =
        shot.clip.as_deref().filter(|name| clip_lookup::find(model, shot.resolve_clip_alias(name)).is_none())
    else {
        return Vec::new();
    };
    let aliases = shot.clip_aliases.keys().map(String::as_str).filter(|_| clip_lookup::is_glob(list));
    list.split(',').map(str::trim).chain(aliases).collect()
}

fn member(loaded: &LoadedModel) -> Member {
    Member {
        model: Arc::clone(&loaded.model),
        name: loaded.assets.model_stem().into_owned(),
        format: loaded.format.name,
        axes: loaded.model.axes(),
        clip: loaded.model.idle_clip(),
    }
}

/// Returns an attached model with the clip that it plays.
fn guest(loaded: &LoadedModel, attachment: &Attachment) -> Result<Member> {
    let member = member(loaded);
    let Some(written) = &attachment.clip else { return Ok(member) };
    let shot = Shot { clip: Some(written.clone()), ..Shot::default() };
    let composed = Composed::of_members(member.clone(), Vec::new(), &shot, &loaded.warnings);
    let composed = composed.map_err(|error| error.in_file(&loaded.path))?;
    let Some(selection) = composed.find_clip(&shot, written) else {
        loaded.warnings.add(WarningKind::Fallback, clip_lookup::describe_miss(&*loaded.model, written));
        return Ok(member);
    };
    Ok(Member { model: composed.model, clip: selection.index(), ..member })
}
