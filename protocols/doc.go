// Package protocols defines the messages that gridmarket's agents exchange, the FIPA conversations
// that they belong to, and their text in FIPA's agent communication language (ACL).
//
// [AppendText] writes that text and a [Decoder] reads it.
//
// A message is a pointer to one of the structs here. It is not changed after it is sent, and its
// receiver does not keep it.
//
//	request       broker to coordinator or manager   Request, Agree, Bid, Awarded, Declined, Cancel, Result
//	query         coordinator to searcher            Search, Found
//	contract net  coordinator to managers            CallForProposals, Propose, Refuse, AcceptProposal,
//	                                                 RejectProposal, Started, NotStarted
//	auction       manager to coordinator             Advert, WinningBid, Started, NotStarted
//	open auction  coordinator to brokers             AuctionNotice, PriceCall, PriceAnswer, AuctionVerdict
//	new quotes    coordinator to traders that learn  Bulletin
//	assignment    coordinator to manager             Assign, Started, NotStarted
//	reservation   coordinator to managers            StartQuery, StartQuote, Reserve, Reserved, Release
//	session       broker or manager to coordinator   Probe, Alive
//	discovery     searcher to searchers              Seek, Sought, Query, QueryAnswer, ProfileQuery, Profile, OverlayNote
//	rebalancing   between peers, then to a broker    LoadQuery, LoadReport, OutlookQuery, Outlooks, Referral
//	lease         manager to broker                  Renew, Renewed
//
// [Confirm] and [NotUnderstood] can answer a message of any conversation.
package protocols
