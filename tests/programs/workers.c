// A parent is blocked for half a second on a child that is late: workers WAY.

#include <netinet/in.h>
#include <poll.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

static char buffer[1 << 17];

static void check(int has_succeeded) {
    if (!has_succeeded) {
        abort();
    }
}

__attribute__((noinline)) static void late_work(void) {
    check(usleep(500000) == 0);
}

// Lets the kernel choose the name, which for a Unix socket is an abstract one.
static int listen_to(int family, struct sockaddr_storage* name, socklen_t* length) {
    const int listener = socket(family, SOCK_STREAM, 0);
    struct sockaddr_in any_port = {.sin_family = (sa_family_t)family,
                                   .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    check(bind(listener, (struct sockaddr*)&any_port,
               family == AF_UNIX ? sizeof(sa_family_t) : sizeof(any_port)) == 0);
    check(listen(listener, 1) == 0 && getsockname(listener, (struct sockaddr*)name, length) == 0);
    return listener;
}

static void over_connection(int family) {
    struct sockaddr_storage name;
    socklen_t length = sizeof(name);
    const int listener = listen_to(family, &name, &length);
    if (fork() == 0) {
        const int client = socket(family, SOCK_STREAM, 0);
        check(connect(client, (struct sockaddr*)&name, length) == 0);
        late_work();
        _exit(send(client, "x", 1, 0) != 1);
    }
    check(recv(accept(listener, NULL, NULL), buffer, 1, 0) == 1);
}

static void over_semaphore(void) {
    sem_t* semaphore =
        mmap(NULL, sizeof(sem_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    check(sem_init(semaphore, 1, 0) == 0);
    if (fork() == 0) {
        late_work();
        _exit(sem_post(semaphore));
    }
    check(sem_wait(semaphore) == 0);
}

static void await_data(const char* way, int end) {
    if (strcmp(way, "poll") == 0) {
        check(poll(&(struct pollfd){end, POLLIN, 0}, 1, -1) == 1);
    } else if (strcmp(way, "select") == 0) {
        fd_set set;
        FD_ZERO(&set);
        FD_SET(end, &set);
        check(select(end + 1, &set, NULL, NULL, NULL) == 1);
    } else if (strcmp(way, "epoll") == 0) {
        struct epoll_event event = {EPOLLIN, {.fd = end}};
        const int watch = epoll_create1(0);
        check(epoll_ctl(watch, EPOLL_CTL_ADD, end, &event) == 0 &&
              epoll_wait(watch, &event, 1, -1) == 1);
    }
    check(read(end, buffer, 1) == 1);
}

static void over_pair(const char* way) {
    int ends[2];
    check((strcmp(way, "socketpair") == 0 ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends)
                                          : pipe(ends)) == 0);
    const int is_full = strcmp(way, "full") == 0;
    if (fork() == 0) {
        late_work();
        for (close(is_full ? ends[1] : -1); is_full && read(ends[0], buffer, sizeof(buffer)) > 0;) {
        }
        _exit(!is_full && write(ends[1], "x", 1) != 1);
    }
    if (is_full) {
        check(write(ends[1], buffer, sizeof(buffer)) == sizeof(buffer) && close(ends[1]) == 0);
    } else {
        await_data(way, ends[0]);
    }
}

int main(int argc, char** argv) {
    const char* way = argc > 1 ? argv[1] : "";
    if (strcmp(way, "child") == 0) {
        if (fork() == 0) {
            late_work();
            return 0;
        }
    } else if (strcmp(way, "semaphore") == 0) {
        over_semaphore();
    } else if (strcmp(way, "tcp") == 0 || strcmp(way, "unix") == 0) {
        over_connection(strcmp(way, "tcp") == 0 ? AF_INET : AF_UNIX);
    } else {
        over_pair(way);
    }
    int status = 1;
    wait(&status);
    return status;
}
