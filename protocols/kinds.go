package protocols

import "reflect"

// kinds are the messages that can be decoded, by name. An [OverlayNote] is not among them, since
// overlays are only simulated.
var kinds = byKind(
	&Confirm{}, &NotUnderstood{},
	&Request{}, &Agree{}, &Bid{}, &Awarded{}, &Declined{}, &Assign{}, &Cancel{}, &Result{}, &Renew{}, &Renewed{},
	&Search{}, &Update{}, &Found{},
	&CallForProposals{}, &Propose{}, &Refuse{}, &AcceptProposal{}, &RejectProposal{}, &Started{}, &NotStarted{},
	&Advert{}, &WinningBid{},
	&AuctionNotice{}, &PriceCall{}, &PriceAnswer{}, &AuctionVerdict{}, &Bulletin{},
	&StartQuery{}, &StartQuote{}, &Reserve{}, &Reserved{}, &Release{},
	&Probe{}, &Alive{}, &Referral{}, &LoadQuery{}, &LoadReport{}, &OutlookQuery{}, &Outlooks{},
	&Seek{}, &Sought{}, &Query{}, &QueryAnswer{}, &ProfileQuery{}, &Profile{},
)

func byKind(messages ...Message) map[string]reflect.Type {
	types := make(map[string]reflect.Type, len(messages))
	for _, m := range messages {
		types[kindOf(m)] = reflect.TypeOf(m).Elem()
	}
	return types
}

func kindOf(m Message) string { return reflect.TypeOf(m).Elem().Name() }
