//! The names of sequences. A file stores only their ids.

/// The game's names, in order of id from 0.
const NAMES: &str = "\
    Stand Death Spell Stop Walk Run Dead Rise StandWound CombatWound CombatCritical ShuffleLeft ShuffleRight \
    Walkbackwards Stun HandsClosed AttackUnarmed Attack1H Attack2H Attack2HL ParryUnarmed Parry1H Parry2H Parry2HL \
    ShieldBlock ReadyUnarmed Ready1H Ready2H Ready2HL ReadyBow Dodge SpellPrecast SpellCast SpellCastArea NPCWelcome \
    NPCGoodbye Block JumpStart Jump JumpEnd Fall SwimIdle Swim SwimLeft SwimRight SwimBackwards AttackBow FireBow \
    ReadyRifle AttackRifle Loot ReadySpellDirected ReadySpellOmni SpellCastDirected SpellCastOmni BattleRoar \
    ReadyAbility Special1H Special2H ShieldBash EmoteTalk EmoteEat EmoteWork EmoteUseStanding EmoteTalkExclamation \
    EmoteTalkQuestion EmoteBow EmoteWave EmoteCheer EmoteDance EmoteLaugh EmoteSleep EmoteSitGround EmoteRude \
    EmoteRoar EmoteKneel EmoteKiss EmoteCry EmoteChicken EmoteBeg EmoteApplaud EmoteShout EmoteFlex EmoteShy \
    EmotePoint Attack1HPierce Attack2HLoosePierce AttackOff AttackOffPierce Sheath HipSheath Mount RunRight RunLeft \
    MountSpecial Kick SitGroundDown SitGround SitGroundUp SleepDown Sleep SleepUp SitChairLow SitChairMed \
    SitChairHigh LoadBow LoadRifle AttackThrown ReadyThrown HoldBow HoldRifle HoldThrown LoadThrown EmoteSalute \
    KneelStart KneelLoop KneelEnd AttackUnarmedOff SpecialUnarmed StealthWalk StealthStand Knockdown EatingLoop \
    UseStandingLoop ChannelCastDirected ChannelCastOmni Whirlwind Birth UseStandingStart UseStandingEnd \
    CreatureSpecial Drown Drowned FishingCast FishingLoop Fly EmoteWorkNoSheathe EmoteStunNoSheathe \
    EmoteUseStandingNoSheathe SpellSleepDown SpellKneelStart SpellKneelLoop SpellKneelEnd Sprint InFlight Spawn \
    Close Closed Open Opened Destroy Destroyed Rebuild Custom0 Custom1 Custom2 Custom3 Despawn Hold Decay";

/// Returns a name such as `Stand`, or `Stand-2` for variation 2 of that sequence.
pub fn clip_name(id: u16, variation: u16) -> String {
    let name = NAMES.split(' ').nth(id.into()).map_or_else(|| format!("Animation{id}"), str::to_owned);
    if variation == 0 { name } else { format!("{name}-{variation}") }
}
