package portal_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/gridmarket-go/gridmarket/portal"
)

func Example() {
	login, err := portal.ReadLogin(os.ExpandEnv("$GRIDMARKET_DIR/user.json"))
	if err != nil {
		log.Fatal(err)
	}
	ctx, hub := context.Background(), portal.NewClient(login)
	id, err := hub.Submit(ctx, portal.Submission{Command: []string{"hostname"}}, nil)
	if errors.Is(err, portal.ErrUnauthorized) {
		log.Fatal("ask for a new invitation")
	} else if err != nil {
		log.Fatal(err)
	}
	job, err := hub.Wait(ctx, id)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(job.State, "on", job.Example.Node)
}
